// The profiler's own options. They may stand anywhere among another program's arguments.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/failure.hpp"
#include "host/inspected_run.hpp"
#include "tool/shard.hpp"
#include "wavetile/core/target.hpp"
#include "workload/workload_file.hpp"

namespace wavetile::profiler {

/// `sweep` stands for any command line of another program.
enum class Command { sweep, run, tune, merge };

struct Options {
    Command command = Command::sweep;
    /// The command and its own arguments.
    std::vector<std::string> words;
    /// The whole command line, for reports.
    std::string command_line;
    /// The text to print instead of doing anything, if `--help` or no command was given.
    std::string help;

    std::optional<Target> target;
    TableDefaults table_defaults;
    Shard shard;
    bool is_dry_run = false;
    bool lists_instances = false;
    /// A name, or a position in the list.
    std::optional<std::string> instance;
    InspectionFlags inspection;
    bool sweeps = false;
    bool ignores_stored = false;
    bool starts_afresh = false;
    std::optional<double> seconds_a_problem;
    /// Each is empty if it was not given.
    std::filesystem::path results_file;
    std::filesystem::path csv_file;
    std::filesystem::path json_file;
    std::filesystem::path html_file;
};

/// Throws a `Failure` that names a bad option, or one that the command has no use for.
Options parse_profiler_options(Words words);

}  // namespace wavetile::profiler
