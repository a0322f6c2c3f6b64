// Reads the command line.
#include "benchmark/options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "benchmark/threads.hpp"
#include "host/command_line.hpp"
#include "host/same_file.hpp"

namespace wavetile::profiler {

namespace {

GivenOptions parse_benchmark_words(Words words) {
    return parse_options(
        "wavetile-benchmark", "",
        "Verifies each problem, then times wavetile and the vendor's library in turn.\n"
        "Google Benchmark's flags work too, such as --benchmark_filter=REGEX.",
        {{"--set", "NAME,...", "The sets to run"},
         {"--list-sets", nullptr, "Print the sets' names"},
         {"--workloads", "DIR", "The sets' files; by default $WAVETILE_TEST_DATA/workloads"},
         {"--file", "FILE", "Run a workload file, in f16 and channels-last"},
         {"--as-written", nullptr, "Keep the types and layouts of --file"},
         {"--compile-only", nullptr, "Fill the kernel cache for a later run, and time nothing"},
         {"--retune", nullptr, "Ignore stored tuning results"},
         {"--no-tuning", nullptr, "Leave a problem with no stored result to the cost model"},
         {"--no-peer", nullptr, "Leave the vendor's library out"},
         {"--peer-choices", "FILE", "Keep the peer's winners there, and reuse them"},
         {"--peer-threads", "COUNT", "For building the peer's plans; by default one a core"},
         {"--seconds-per-problem", "S", "The length of a race; by default 0.1"},
         {"--rest", "S", "Idle time before each turn of a race; by default 0.02"},
         {"--csv", "FILE", "Write a row for each problem"},
         {"--trials", "FILE", "Write a row for each solution that the tuner tried"},
         {"--target", "NAME", "The chip to emulate; on a GPU, the chip it must be"}},
        words);
}

template <class Value>
void read_within(const GivenOptions& given, const std::string& name, Value least, Value most,
                 Value& value) {
    if (!given.values.contains(name)) return;
    const std::string& text = given.values.at(name);
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error == std::errc{} && stop == end && value >= least && value <= most) return;
    throw Failure(fmt::format("{} is \"{}\", but must be from {} to {}", name, text, least, most));
}

/// All but the first are written, which would destroy what another option put there.
void check_files_differ(const GivenOptions& given) {
    std::vector<std::string> earlier;
    for (const char* name : {"--file", "--peer-choices", "--csv", "--trials"}) {
        if (!given.values.contains(name)) continue;
        for (const std::string& other : earlier) {
            if (!is_same_file(given.values.at(other), given.values.at(name))) continue;
            throw Failure(fmt::format("{} would overwrite the file of {}", name, other));
        }
        earlier.emplace_back(name);
    }
}

}  // namespace

std::optional<BenchmarkOptions> read_benchmark_options(Words words) {
    GivenOptions given = parse_benchmark_words(words);
    if (given.asks_for_help) {
        fmt::print("{}", given.help);
        return std::nullopt;
    }
    check_files_differ(given);
    const auto has = [&](const char* name) { return given.values.contains(name); };
    const auto text = [&](const char* name) { return has(name) ? given.values.at(name) : ""; };
    BenchmarkOptions options{.workloads_directory = text("--workloads"),
                             .file = text("--file"),
                             .keeps_file_as_written = has("--as-written"),
                             .lists_sets = has("--list-sets"),
                             .only_compiles = has("--compile-only"),
                             .uses_stored_results = !has("--retune"),
                             .tunes = !has("--no-tuning"),
                             .has_peer = !has("--no-peer"),
                             .peer_choices_path = text("--peer-choices"),
                             .peer_threads = host_cores(),
                             .csv_path = text("--csv"),
                             .trials_path = text("--trials"),
                             .other_words = given.rest};
    std::istringstream names(text("--set"));
    for (std::string name; std::getline(names, name, ',');) options.sets.push_back(name);
    const char* data = std::getenv("WAVETILE_TEST_DATA");
    if (!has("--workloads") && data != nullptr) {
        options.workloads_directory = std::string(data) + "/workloads";
    }
    read_within(given, "--peer-threads", 1, 1024, options.peer_threads);
    read_within(given, "--seconds-per-problem", 0.0, 3600.0, options.seconds_per_problem);
    read_within(given, "--rest", 0.0, 10.0, options.rest_seconds);
    if (has("--target")) options.target = read_target(text("--target"));
    return options;
}

}  // namespace wavetile::profiler
