// The benchmark's own options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/failure.hpp"
#include "wavetile/core/target.hpp"

namespace wavetile::profiler {

/// A path is empty if it was not given.
struct BenchmarkOptions {
    std::vector<std::string> sets;
    std::string workloads_directory;
    std::string file;
    bool keeps_file_as_written = false;
    bool lists_sets = false;
    bool only_compiles = false;
    bool uses_stored_results = true;
    bool tunes = true;
    bool has_peer = true;
    std::string peer_choices_path;
    int peer_threads = 1;
    double seconds_per_problem = 0.1;
    /// About five times a turn. With a third of that, one side's turns slow the other's on an H100.
    double rest_seconds = 0.02;
    std::string csv_path;
    std::string trials_path;
    std::optional<Target> target;
    /// For Google Benchmark.
    std::vector<std::string> other_words;
};

/// Gives nothing once it has answered `--help`. Throws a `Failure` that names a bad option.
std::optional<BenchmarkOptions> read_benchmark_options(Words words);

}  // namespace wavetile::profiler
