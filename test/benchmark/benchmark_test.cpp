// The benchmark as a user runs it, and the check that it makes of results.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "benchmark/csv_file.hpp"
#include "benchmark/host_time.hpp"
#include "benchmark/replay.hpp"
#include "benchmark/stopwatch.hpp"
#include "benchmark/summary.hpp"
#include "benchmark/verifier.hpp"
#include "drivers/run_driver.hpp"
#include "support/device.hpp"
#include "support/environment.hpp"
#include "support/scratch.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class BenchmarkProgram : public ScratchTest {
protected:
    using Row = std::map<std::string, std::string>;

    DriverRun bench(const std::string& arguments) const {
        const ScopedVariable cache("WAVETILE_CACHE_DIR", KERNEL_CACHE);
        return run_program(BENCHMARK, arguments);
    }

    /// Tuning would compile dozens of kernels.
    DriverRun measure(const std::string& arguments) const {
        return bench(arguments + " --no-tuning --no-peer --seconds-per-problem 0 --csv " +
                     (directory / "out.csv").string());
    }

    std::vector<Row> rows() const {
        const std::vector<std::string> lines = split(read_text(directory / "out.csv"), '\n');
        const std::vector<std::string> names = split(lines.at(0), ',');
        std::vector<Row> all(lines.size() - 1);
        for (std::size_t line = 1; line < lines.size(); ++line) {
            const std::vector<std::string> cells = split(lines[line] + ',', ',');
            for (std::size_t i = 0; i < names.size(); ++i) all[line - 1][names[i]] = cells.at(i);
        }
        return all;
    }
};

TEST_F(BenchmarkProgram, ReportsAFailureAndGoesOn) {
    write_text(path, "m,n,k,a_t,b_t\n2000000,2000000,64,0,0\n32,16,64,1,0\n");
    const DriverRun run = measure("--file " + path.string());
    EXPECT_EQ(run.exit_status, 1) << run;
    EXPECT_THAT(run.errors, HasSubstr("file: 2 problems, 1 with an error"));
    std::vector<Row> table = rows();
    ASSERT_EQ(table.size(), 2) << run;
    EXPECT_THAT(table[0]["error"], HasSubstr("too large"));
    EXPECT_EQ(table[0]["ms"], "");

    EXPECT_EQ(table[1]["problem"], "32x16x64 tn");
    EXPECT_EQ(table[1]["error"], "");
    EXPECT_EQ(table[1].at("peer_ms"), "");
    EXPECT_EQ(table[1].at("peer_host_us"), "");
    ASSERT_NE(table[1].at("solution"), "");
    for (const char* figure :
         {"ms", "untuned_ms", "floor_ms", "host_us", "empty_host_us", "launches"}) {
        EXPECT_GT(std::stod(table[1][figure]), 0) << figure;
    }
    EXPECT_THAT(run.out, HasSubstr(table[1]["solution"]));
}

TEST_F(BenchmarkProgram, FusesTheForwardProblemsInF16AndChannelsLast) {
    write_text(directory / "miopen-resnet50.txt",
               "MIOpenDriver conv -n 2 -c 16 -H 6 -W 5 -k 24 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2\n");
    const DriverRun run = measure("--set resnet50-fused --workloads " + directory.string());
    EXPECT_EQ(run.exit_status, 0) << run;
    std::vector<Row> table = rows();
    ASSERT_EQ(table.size(), 1) << run;
    EXPECT_EQ(table[0]["problem"], "nhwc n2 c16 k24 g1 in6x5 f3x3 s2");
    EXPECT_EQ(table[0]["direction"], "fwd_fused");
}

TEST_F(BenchmarkProgram, CanOnlyFillTheCache) {
    write_text(path, "m,n,k,a_t,b_t\n32,16,64,1,0\n");
    const std::filesystem::path cache_directory = directory / "cache";
    const ScopedVariable cache("WAVETILE_CACHE_DIR", cache_directory.c_str());
    const DriverRun run =
        run_program(BENCHMARK, "--compile-only --no-tuning --file " + path.string());
    EXPECT_EQ(run.exit_status, 0) << run;
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(std::ranges::any_of(std::filesystem::recursive_directory_iterator(cache_directory),
                                    [](const auto& entry) { return entry.is_regular_file(); }));
}

TEST_F(BenchmarkProgram, SearchesAFusedProblemAfterThePlainOneWithKernelsCompiledEarlier) {
    // Few kernels take channels as odd as these.
    write_text(directory / "miopen-resnet50.txt",
               "MIOpenDriver conv -n 1 -c 3 -H 3 -W 3 -k 5 -y 1 -x 1 -F 1\n");
    const ScopedVariable cache("WAVETILE_CACHE_DIR", (directory / "cache").c_str());
    const ScopedVariable results("WAVETILE_TUNING_FILE", path.c_str());
    const auto run_with = [&](const std::string& arguments) {
        const DriverRun run = run_program(
            BENCHMARK,
            "--set resnet50,resnet50-fused --no-peer --seconds-per-problem 0 --workloads " +
                directory.string() + arguments);
        EXPECT_EQ(run.exit_status, 0) << run;
    };
    const auto chosen_by = [&](const std::string& arguments) {
        run_with(arguments + " --csv " + (directory / "out.csv").string());
        std::vector<std::string> column;
        for (const Row& row : rows()) column.push_back(row.at("chosen_by"));
        return column;
    };
    const auto cached_kernels = [&] {
        return std::ranges::distance(
            std::filesystem::directory_iterator(directory / "cache/kernels"));
    };
    // This run also compiles the GEMM that measures the floor.
    EXPECT_THAT(chosen_by(" --no-tuning"), ElementsAre("estimate", "estimate"));
    run_with(" --compile-only");
    const auto compiled = cached_kernels();
    EXPECT_THAT(chosen_by(""), ElementsAre("tuning", "tuning"));
    EXPECT_EQ(cached_kernels(), compiled);
    EXPECT_THAT(chosen_by(""), ElementsAre("stored", "stored"));
}

TEST_F(BenchmarkProgram, ListsWhatTheFilterLeaves) {
    const DriverRun run =
        bench("--set gemm-fp8,gemm-unaligned --benchmark_list_tests --benchmark_filter=8192|.nt/");
    EXPECT_THAT(run.lines(), ElementsAre(HasSubstr("gemm-fp8/8192x8192x8192 tn e4m3/gemm"),
                                         HasSubstr("gemm-unaligned/4095x4097x4093 nt/gemm")));
}

TEST_F(BenchmarkProgram, ReplacesEarlierResultsOnlyIfAProblemRuns) {
    write_text(path, "earlier");
    for (const char* flag : {" --benchmark_list_tests", " --benchmark_filter=none"}) {
        bench("--set gemm-fp8 --csv " + path.string() + flag);
        EXPECT_EQ(read_text(path), "earlier") << flag;
    }
}

TEST_F(BenchmarkProgram, NamesBadArguments) {
    write_text(path, "m,n,k,a_t,b_t\n32,16,64,1,0\n");
    const std::string unmade = (directory / "unmade").string();
    const std::map<std::string, std::string> complaints{
        {"--no-peer", "give --set or --file"},
        {"--set resnet", "--set has \"resnet\""},
        {"--set resnet50 --workloads " + directory.string(), "miopen-resnet50.txt"},
        {"--set gemm-fp8 --seconds-per-problem nan", "--seconds-per-problem is \"nan\""},
        {"--set gemm-fp8 --rest -1", "--rest is \"-1\""},
        {"--set gemm-fp8 --fast", "there is no option --fast"},
        {"--no-tuning --file " + path.string() + " --csv " + (directory / "." / "file").string(),
         "--csv would overwrite the file of --file"},
        {"--csv " + unmade + " --trials " + unmade, "--trials would overwrite the file of --csv"},
        {"--set gemm-fp8 --csv " + directory.string(), "cannot be written"}};
    for (const auto& [arguments, complaint] : complaints) {
        const DriverRun run = bench(arguments);
        EXPECT_EQ(run.exit_status, 1) << run;
        EXPECT_THAT(run.errors, HasSubstr(complaint));
    }
}

using BenchmarkCsv = ScratchTest;

TEST_F(BenchmarkCsv, HasEachRowAsSoonAsItIsAdded) {
    profiler::CsvFile file(path, "a,b,c");
    file.add({"", "one, \"two\"", "3"});
    EXPECT_EQ(read_text(path), "a,b,c\n,\"one, \"\"two\"\"\",3\n");
}

TEST(BenchmarkRace, RestsBeforeEachTurnAndLeavesThatOutOfTheTimes) {
    const OwnedStream stream = require(OwnedStream::create());
    const profiler::Stopwatch watch;
    const std::vector<double> milliseconds =
        profiler::race({profiler::Replay([] {}, 1, stream.get())},
                       {.warm_up_rounds = 0, .least_rounds = 3, .rest_seconds = 0.1});
    EXPECT_GE(watch.seconds(), 0.3);
    EXPECT_LT(milliseconds.at(0), 100);
}

TEST(BenchmarkRace, LeavesOutTheSlowStartThatFollowsARest) {
    if (!current_device()->is_emulated) GTEST_SKIP() << "a GPU's replay does not call the host";
    using namespace std::chrono_literals;
    profiler::Stopwatch since_last_call;
    const profiler::Call slow_after_a_rest = [&] {
        if (since_last_call.seconds() >= 0.05) std::this_thread::sleep_for(50ms);
        since_last_call = {};
    };
    const std::vector<double> milliseconds =
        profiler::race({profiler::Replay(slow_after_a_rest, 1, nullptr)}, {.rest_seconds = 0.05});
    EXPECT_LT(milliseconds.at(0), 50);
}

TEST(BenchmarkHostTime, CountsASlowCallButNotASlowStart) {
    using namespace std::chrono_literals;
    int earlier_calls = 0;
    const profiler::Call slow_at_first = [&] {
        if (earlier_calls++ < 2) std::this_thread::sleep_for(50ms);
    };
    const profiler::Call slow = [] { std::this_thread::sleep_for(1ms); };
    EXPECT_THAT(
        profiler::host_microseconds_of({slow_at_first, slow}, 0, *current_device(), nullptr),
        ElementsAre(testing::Lt(1000), testing::Ge(1000)));
}

TEST(BenchmarkHostTime, SpreadsItsCallsOverTheGivenTime) {
    const Device device = *current_device();
    const profiler::Stopwatch watch;
    profiler::host_microseconds_of({[] {}}, 0.05, device, nullptr);
    EXPECT_GE(watch.seconds(), 0.05);
}

TEST(BenchmarkVerifier, FindsWrongAndUnwrittenOutputs) {
    const profiler::Problem problem{
        .workload = profiler::blas_gemm(500, 400, 2, "nt", {.input = "f16", .output = "f16"})};
    const Device device = *current_device();
    profiler::Arena arena(device);
    const profiler::ProblemTensors tensors = arena.tensors_for(problem);
    std::vector<f16> result(tensors.output_bytes / sizeof(f16));
    reference::compute(problem.definition(),
                       {&reference::element_type<f16>, tensors.first.host, tensors.second.host},
                       result.data());

    profiler::Verifier verifier(problem, tensors, device.target);
    const auto verdict_without = [&](std::size_t unwritten) {
        const auto write = [&](std::size_t begin, std::size_t end) {
            profiler::check(detail::backend::upload(static_cast<f16*>(tensors.output) + begin,
                                                    result.data() + begin,
                                                    (end - begin) * sizeof(f16)));
        };
        const auto call = [&] {
            write(0, unwritten);
            write(std::min(unwritten + 1, result.size()), result.size());
        };
        return verifier.verdict_on(call, nullptr);
    };
    const reference::Verdict whole = verdict_without(result.size());
    EXPECT_TRUE(whole.passed()) << whole.message();
    ASSERT_TRUE(whole.is_sampled());
    EXPECT_THAT(verdict_without(123 * 500 + 321).message(), HasSubstr("at (0, 123, 321)"));
    result.back() = f16(static_cast<float>(result.back()) + 0.01F);
    EXPECT_THAT(verdict_without(result.size()).message(), HasSubstr("at (0, 399, 499)"));
}

TEST(BenchmarkSummary, LeavesOutWhatWasNotMeasured) {
    const profiler::SetRecord set{
        .name = "some",
        .outcomes = {{"ahead", {.milliseconds = 1, .peer_milliseconds = 8, .host_microseconds = 3}},
                     {"behind", {.milliseconds = 2, .peer_milliseconds = 1}},
                     {"alone", {.milliseconds = 2, .host_microseconds = 7, .peer_error = "none"}}}};
    const std::string summary = profiler::summary_of(set);
    EXPECT_THAT(summary, HasSubstr("geometric mean 2.000 of 2, least 0.500 (behind)"));
    EXPECT_THAT(summary, HasSubstr("7.0 us (alone)"));
    EXPECT_THAT(summary, testing::Not(HasSubstr("untuned")));
}

}  // namespace
}  // namespace wavetile::test
