// wavetile-benchmark: hands the problems to Google Benchmark, and reports on each and on each set.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <regex.h>

#include <cmath>
#include <cstdlib>
#include <optional>

#include "benchmark/bench.hpp"
#include "benchmark/sets.hpp"
#include "benchmark/summary.hpp"
#include "benchmark/tables.hpp"
#include "host/command_line.hpp"

namespace wavetile::profiler {
namespace {

/// Only the problems that will run need kernels and memory, but Google Benchmark does not say
/// beforehand which they are. So this applies its filter as it does.
std::vector<Problem> passing_filter(std::vector<Problem> problems) {
    std::string filter = benchmark::GetBenchmarkFilter();
    if (filter.empty() || filter == "all") return problems;
    const bool is_negated = filter.starts_with('-');
    if (is_negated) filter.erase(0, 1);
    regex_t pattern;
    if (regcomp(&pattern, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return problems;
    std::erase_if(problems, [&](const Problem& problem) {
        const std::string name = problem.title() + "/iterations:1/manual_time";
        return (regexec(&pattern, name.c_str(), 0, nullptr, 0) == 0) == is_negated;
    });
    regfree(&pattern);
    return problems;
}

void report_to(benchmark::State& state, const Outcome& outcome) {
    if (std::isnan(outcome.milliseconds)) return state.SkipWithError(outcome.error.c_str());
    // The one iteration stands for the race's median.
    while (state.KeepRunning()) state.SetIterationTime(outcome.milliseconds / 1000);
    const auto count = [&](const char* name, double value) {
        if (!std::isnan(value)) state.counters[name] = value;
    };
    count("untuned_us", outcome.untuned_milliseconds * 1000);
    count("peer_us", outcome.peer_milliseconds * 1000);
    count("floor_us", outcome.floor_milliseconds * 1000);
    count("ratio", outcome.ratio());
    count("host_us", outcome.host_microseconds);
    count("launches", outcome.launches);
    state.SetLabel(outcome.solution + (outcome.error.empty() ? "" : " ERROR: " + outcome.error));
}

/// Its own lines go to stderr, which leaves stdout to Google Benchmark's formats.
class BenchmarkRun {
public:
    BenchmarkRun(const BenchmarkOptions& options, std::vector<Problem> problems)
        : options_(options), problems_(std::move(problems)) {}

    void run(benchmark::State& state, const Problem& problem) {
        if (!bench_) start();
        Outcome outcome{.error = "an earlier fault has left the device unusable"};
        const bool can_run = !bench_->has_lost_device();
        if (!set_ || set_->name != problem.set) start_set(problem.set, can_run);
        if (can_run) outcome = bench_->measure(problem, set_->wall);

        tables_->add(problem, outcome);
        report_to(state, outcome);
        if (!outcome.error.empty()) ++failures_;
        if (!outcome.peer_error.empty()) {
            warn(problem.title() + ": the peer: " + outcome.peer_error);
        }
        set_->outcomes.push_back({.title = problem.title(), .outcome = std::move(outcome)});
    }

    void finish() const {
        finish_set();
        if (failures_ > 0) throw Failure(std::to_string(failures_) + " of the problems failed");
    }

private:
    /// It waits for the first problem, so that listing them needs no device, and leaves an earlier
    /// run's files as they are.
    void start() {
        const Stopwatch watch;
        tables_.emplace(options_);
        bench_.emplace(options_, problems_);
        fmt::print(stderr, "{}; peer: {}; {:.3g} TFlop/s, {:.3g} TB/s; ready in {:.1f} s\n",
                   bench_->device().name, bench_->peer_name(), bench_->rates().flops / 1e9,
                   bench_->rates().bytes / 1e9, watch.seconds());
    }

    void start_set(const std::string& name, bool compiles) {
        finish_set();
        set_ = SetRecord{.name = name};
        if (!compiles) return;
        std::vector<Problem> members = problems_;
        std::erase_if(members, [&](const Problem& problem) { return problem.set != name; });
        charged_to(set_->wall.compile, [&] { compile_for(members, options_); });
    }

    void finish_set() const {
        if (!set_) return;
        fmt::print(stderr, "{}{}", summary_of(*set_),
                   bench_->device().is_emulated ? "  all times are emulated on the CPU\n" : "");
    }

    BenchmarkOptions options_;
    std::vector<Problem> problems_;
    std::optional<ResultTables> tables_;
    std::optional<Bench> bench_;
    std::optional<SetRecord> set_;
    int failures_ = 0;
};

void initialize_google_benchmark(char* program, std::vector<std::string>& words) {
    std::vector<char*> arguments{program};
    for (std::string& word : words) arguments.push_back(word.data());
    int count = static_cast<int>(arguments.size());
    arguments.push_back(nullptr);
    benchmark::Initialize(&count, arguments.data());
    if (count > 1) throw Failure(std::string("there is no option ") + arguments[1]);
}

int run_benchmarks(Words words) {
    auto options = read_benchmark_options(words);
    if (!options) return EXIT_SUCCESS;
    initialize_google_benchmark(words.front(), options->other_words);
    if (options->lists_sets) {
        for (const std::string& name : set_names()) fmt::print("{}\n", name);
        return EXIT_SUCCESS;
    }
    if (options->sets.empty() && options->file.empty()) {
        throw Failure("give --set or --file; --list-sets names the sets");
    }

    const std::vector<Problem> problems = chosen_problems(*options);
    if (options->only_compiles) {
        select_device(options->target);
        compile_for(passing_filter(problems), *options);
        return EXIT_SUCCESS;
    }
    BenchmarkRun run(*options, passing_filter(problems));
    for (const Problem& problem : problems) {
        benchmark::RegisterBenchmark(problem.title().c_str(),
                                     [&](benchmark::State& state) { run.run(state, problem); })
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMicrosecond);
    }
    if (benchmark::RunSpecifiedBenchmarks() == 0) throw Failure("there is no problem to run");
    benchmark::Shutdown();
    run.finish();
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace wavetile::profiler

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    return profiler::run_program("wavetile-benchmark", [&] {
        return profiler::run_benchmarks({argv, static_cast<std::size_t>(argc)});
    });
}
