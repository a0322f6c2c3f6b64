#include "tool/options.hpp"

#include <algorithm>
#include <cmath>

#include "host/command_line.hpp"
#include "host/parsed_number.hpp"
#include "wavetile/tune/element_kind.hpp"
#include "workload/command.hpp"

namespace wavetile::profiler {

namespace {

Command command_named(const std::string& word) {
    if (word == "run") return Command::run;
    if (word == "tune") return Command::tune;
    if (word == "merge") return Command::merge;
    if (is_command(word)) return Command::sweep;
    throw Failure("cannot find operation: " + word + " (--help lists them)");
}

struct ProfilerOption {
    Option option;
    /// The commands that have a use for it.
    std::vector<Command> commands;
};

std::vector<ProfilerOption> profiler_options() {
    using enum Command;
    const std::vector measuring{sweep, run, tune};
    const std::vector reading{run, tune};
    return {
        {{"--target", "NAME",
          "The chip to emulate, by default gfx908; on a GPU, the chip it must be"},
         measuring},
        {{"--type", "NAME", "The element type of a table that names none, by default f16"},
         reading},
        {{"--layout", "NAME", "nchw (the default) or nhwc, for a table that names none"}, reading},
        {{"--dry-run", nullptr, "List the problems that were understood, and run nothing"},
         measuring},
        {{"--list-instances", nullptr,
          "List the solutions, and the instances that refuse with their reasons"},
         {sweep, run}},
        {{"--instance", "NAME", "Run only this solution, by its name or its number in that list"},
         {sweep, run}},
        {{"--sweep", nullptr, "Time and verify every solution, as a single command does"}, {run}},
        {{"--untuned", nullptr, "Take the cost model's choice even where a result is stored"},
         {run}},
        {{"--check", nullptr, check_help}, measuring},
        {{"--stats", nullptr, stats_help}, measuring},
        {{"--fresh", nullptr, "Do not resume: measure again what was measured before"}, reading},
        {{"--time-limit", "SECONDS", "For each problem's search, by default 120"}, {tune}},
        {{"--results", "FILE", "The tuning results, by default the file that planning reads"},
         {sweep, run, tune, merge}},
        {{"--shard", "I/N",
          "Take every Nth problem from the Ith, counting from 0.\nUnder mpirun or srun the rank "
          "decides"},
         reading},
        {{"--csv", "FILE", "Write every measurement as a table"}, measuring},
        {{"--json", "FILE", "The same, as JSON"}, measuring},
        {{"--html", "FILE", "A self-contained report with a roofline plot"}, measuring},
    };
}

std::string profiler_summary() {
    std::string commands;
    for (const std::string& name : command_names()) commands += "\n      " + name;
    return "Times and verifies solutions to GEMM and convolution problems, and stores the "
           "fastest.\n\n"
           "Commands:\n"
           "  run FILE...      Run each problem of the files with the solution that a plan would "
           "take\n"
           "  tune FILE...     Find and store each problem's fastest solution\n"
           "  merge [FILE...]  Add these files' results, or the shards', to the tuning results\n"
           "  net FILE         Time each layer of a network of DNNMark's; net --help has its "
           "options\n"
           "  A command line of ckProfiler, MIOpenDriver or a BLAS benchmark sweeps one problem.\n"
           "  With --help, each of these explains its arguments:" +
           commands + "\n";
}

double read_seconds(const std::string& text) {
    const auto seconds = parsed_number<double>(text);
    if (!seconds || !std::isfinite(*seconds) || *seconds < 0) {
        throw Failure("--time-limit is \"" + text + "\", but must be a number of seconds");
    }
    return *seconds;
}

ElementTypes read_table_types(const std::string& text) {
    const std::string name = usual_type_name(text);
    const auto kind = detail::element_kind_named(name);
    if (!kind) throw Failure("--type: " + kind.status().message());
    if ((*kind)->facts.bytes > 1) return {.input = name, .output = (*kind)->storage};
    // 8-bit results would saturate at once, so those inputs get a wider output.
    return {.input = name, .output = name == "i8" ? "i32" : "f16"};
}

ChannelOrder read_table_layout(const std::string& text) {
    if (text == "nchw" || text == "NCHW") return ChannelOrder::channels_first;
    if (text == "nhwc" || text == "NHWC") return ChannelOrder::channels_last;
    throw Failure("--layout is \"" + text + "\", but must be nchw or nhwc");
}

void check_options_apply(const std::vector<ProfilerOption>& known, const GivenOptions& given,
                         Command command) {
    for (const auto& [option, commands] : known) {
        if (given.values.contains(option.name) && std::ranges::count(commands, command) == 0) {
            throw Failure(std::string(option.name) + " has no meaning for " + given.rest.front());
        }
    }
    for (const std::string& word : given.rest) {
        if (command != Command::sweep && word.starts_with('-')) {
            throw Failure("there is no option " + word + " (--help lists them)");
        }
    }
    const auto count = [&](const char* name) { return given.values.count(name); };
    if (count("--instance") + count("--sweep") + count("--untuned") > 1) {
        throw Failure("only one of --instance, --sweep and --untuned may be given");
    }
}

}  // namespace

Options parse_profiler_options(Words words) {
    const std::vector<ProfilerOption> known = profiler_options();
    std::vector<Option> plain;
    plain.reserve(known.size());
    for (const ProfilerOption& entry : known) plain.push_back(entry.option);
    const GivenOptions given =
        parse_options("wavetile-profiler", "COMMAND [ARGUMENTS]", profiler_summary(), plain, words);

    Options options;
    options.words = given.rest;
    for (const char* word : words) {
        options.command_line += (options.command_line.empty() ? "" : " ") + std::string(word);
    }
    if (given.rest.empty() || given.asks_for_help) {
        const bool is_specific = !given.rest.empty() && is_command(given.rest.front());
        options.help = is_specific ? usage_of(given.rest.front()) : given.help;
        return options;
    }
    options.command = command_named(given.rest.front());
    check_options_apply(known, given, options.command);

    for (const auto& [name, value] : given.values) {
        if (name == "--target") options.target = read_target(value);
        if (name == "--type") options.table_defaults.types = read_table_types(value);
        if (name == "--layout") options.table_defaults.order = read_table_layout(value);
        if (name == "--check" || name == "--stats") require_emulator(name);
        if (name == "--instance") options.instance = value;
        if (name == "--time-limit") options.seconds_a_problem = read_seconds(value);
        if (name == "--results") options.results_file = value;
        if (name == "--csv") options.csv_file = value;
        if (name == "--json") options.json_file = value;
        if (name == "--html") options.html_file = value;
    }
    options.is_dry_run = given.values.contains("--dry-run");
    options.lists_instances = given.values.contains("--list-instances");
    options.inspection = {.checks = given.values.contains("--check"),
                          .counts = given.values.contains("--stats")};
    options.sweeps = given.values.contains("--sweep");
    options.ignores_stored = given.values.contains("--untuned");
    options.starts_afresh = given.values.contains("--fresh");
    if (options.command == Command::run || options.command == Command::tune) {
        options.shard = Shard::of_launcher();
    }
    if (const auto asked = given.values.find("--shard"); asked != given.values.end()) {
        options.shard.read(asked->second);
    }
    return options;
}

}  // namespace wavetile::profiler
