// wavetile-profiler and the online driver, run as a user would. The sizes are odd, so that few
// instances take them and little is compiled.
#include <gmock/gmock.h>

#include <csignal>
#include <iterator>

#include "drivers/run_driver.hpp"
#include "support/own_results.hpp"
#include "support/text.hpp"

namespace wavetile::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::vector<std::string> words_of(const std::string& line) {
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

class Profiler : public WithOwnResults {
protected:
    static DriverRun profile(const std::string& arguments) {
        return run_program(PROFILER, arguments);
    }

    static DriverRun succeeding(const std::string& arguments) {
        DriverRun run = profile(arguments);
        EXPECT_EQ(run.exit_status, 0) << run;
        return run;
    }

    static void expect_refused(const std::string& arguments, const std::string& cause) {
        const DriverRun run = profile(arguments);
        EXPECT_EQ(run.exit_status, 1) << run;
        EXPECT_THAT(run.errors, HasSubstr(cause));
        EXPECT_EQ(count_of(run.errors, "\n"), 1U) << run;
    }

    /// A log of GEMMs with these numbers of rows.
    std::string log_of(std::initializer_list<int> rows, const std::string& more = "") const {
        std::string text;
        for (const int m : rows) {
            text += "ckProfiler gemm 1 1 1 1 0 1 " + std::to_string(m) + " 21 19 -1 -1 -1\n";
        }
        write_text(directory / "<b>model.log", text + more);
        return directory / "<b>model.log";
    }
};

TEST_F(Profiler, ASweepHasCkProfilersWordsAndItsBestReachesAnUntouchedProgram) {
    EXPECT_THAT(run_program(UNTOUCHED_PROGRAM, "").out, StartsWith("guessed: "));
    const DriverRun run = succeeding("gemm 1 1 1 1 0 1 37 21 19 -1 -1 -1");
    EXPECT_EQ(run.lines().front(), "a_m_k: dim 2, lengths {37, 19}, strides {19, 1}");
    EXPECT_EQ(
        std::stoul(run.after("found ")),
        count_of(run.out, "\nPerf: ") + count_of(run.out, " does not support this problem\n"));
    EXPECT_THAT(run.after("    because "), HasSubstr("19"));

    const auto best = words_of(run.lines().back());
    ASSERT_GE(best.size(), 38U);
    const std::vector picked{best[5],  best[8],  best[11], best[14], best[17],
                             best[20], best[23], best[26], best[29]};
    EXPECT_THAT(picked, testing::ElementsAre("f16", "RowMajor", "ColumnMajor", "37", "21", "19",
                                             "19", "19", "21"));
    EXPECT_NEAR(std::stod(best[33]) * std::stod(best[31]) * 1e9 / (2 * 37 * 21 * 19), 1, 1e-4);
    for (const std::string& line : run.lines()) {
        if (line.starts_with("Perf: ")) {
            EXPECT_GE(std::stod(words_of(line)[1]), std::stod(best[31]));
        }
    }
    EXPECT_THAT(run.after("C++: "), StartsWith("using Best = wavetile::Gemm<"));
    EXPECT_EQ(run_program(UNTOUCHED_PROGRAM, "").out, "stored: " + best[37] + '\n');
}

TEST_F(Profiler, EachProgramsLinesEndAsItsScriptsExpect) {
    const auto last_words = [](const std::string& command) {
        return words_of(succeeding(command + " --instance 0").lines().back());
    };
    const auto split_k = last_words("gemm_splitk 1 1 1 1 0 1 37 21 133 -1 -1 -1 2");
    ASSERT_GE(split_k.size(), 38U);
    EXPECT_EQ(split_k[30] + split_k[32] + split_k[37], "KBatch2TFlops,");
    EXPECT_EQ(last_words("batched_gemm 1 1 1 1 0 1 37 21 19 -1 -1 -1 -1 -1 -1 3").at(5), "TFlops,");
    EXPECT_EQ(last_words("grouped_gemm 1 1 1 1 0 1 37,5 21,9 19,3 19,3 19,3 21,9").at(5),
              "TFlops,");

    const DriverRun conv =
        succeeding("grouped_conv_fwd 1 0 0 1 1 0 1 2 2 2 5 3 3 3 7 7 1 1 1 1 1 1 1 1 --instance 0");
    EXPECT_THAT(conv.lines(), Contains("Best configuration parameters:"));
    EXPECT_GT(std::stod(conv.after("tflops: ")), 0);

    const DriverRun miopen =
        succeeding("convfp16 -n 2 -c 3 -H 7 -W 7 -k 5 -F 1 -t 1 -S 0 -I NHWC -f NHWC -O NHWC");
    EXPECT_THAT(miopen.after("stats: fwd-conv3x3u1, "),
                StartsWith("2, 3, 5, 5, 3, 3, 5, 13500, 858, 500, "));
    EXPECT_THAT(miopen.lines().back(), StartsWith("Forward Convolution Verifies OK"));

    const DriverRun blas = succeeding(
        "hipblaslt-bench -m 21 -n 37 -k 19 --transA T --alpha 2 --beta 1.5 --bias_vector "
        "--activation_type gelu -v --instance 0");
    EXPECT_THAT(blas.after("transA,"), testing::EndsWith(",hipblaslt-Gflops,hipblaslt-GB/s,us"));
    EXPECT_EQ(count_of(blas.lines().back(), ","), count_of(blas.after("transA,"), ",") + 1);
    EXPECT_FALSE(std::filesystem::exists(path)) << "a single instance is no search";
}

TEST_F(Profiler, ListsInstancesAndSaysWhyOneRefuses) {
    const std::string command = "gemm 1 1 1 1 0 1 37 21 19 -1 -1 -1";
    const DriverRun list = succeeding(command + " --list-instances");
    const std::string refusal = list.after("  -  ");
    const std::string instance = words_of(refusal).front();
    expect_refused(command + " --instance " + instance, refusal.substr(refusal.find(": ") + 2));
    expect_refused(command + " --instance 999", "there is no solution 999");
    expect_refused(command + " --instance nothing", "no instance named nothing");
}

TEST_F(Profiler, BadArgumentsGetOneLineAndLoseNothing) {
    const std::string log = log_of({37});
    expect_refused("transmogrify", "cannot find operation: transmogrify");
    expect_refused("run", "needs at least one file");
    expect_refused("run --fast " + log, "there is no option --fast");
    expect_refused("run --time-limit 3 " + log, "--time-limit has no meaning for run");
    expect_refused("tune --time-limit soon " + log, "--time-limit is \"soon\"");
    expect_refused("tune --shard 2/2 " + log, "--shard is \"2/2\"");
    expect_refused("run --type f17 " + log, "f17");
    expect_refused("run " + log + " --csv /nowhere/report.csv", "/nowhere/report.csv");
    expect_refused("run " + log + " --csv " + log, "would overwrite the input");
    const std::string unmade = directory / "unmade.json";
    expect_refused("tune " + log + " --results " + unmade + " --json " + unmade,
                   "would overwrite the tuning results");
    expect_refused("merge " + log, "some other kind of file");
    expect_refused("gemm 1 1 1 1 0 1 2000000 2000000 2000000 -1 -1 -1", "too large");
    expect_refused("grouped_conv_fwd 1 0 0 1 1 0 1 1 2000000000 0 1 0 1 1 1 1 0 0", "too large");
    expect_refused("convfp16 -b 1", "-b");
    EXPECT_THAT(read_text(log), StartsWith("ckProfiler gemm"));
}

TEST_F(Profiler, ABadLineIsReportedAndTheRestRun) {
    const std::string log =
        log_of({37, 39, 37}, "ckProfiler gemm 1 1 1 1 0 1 many 21 19 -1 -1 -1\n");
    const DriverRun listed = profile("run --dry-run " + log);
    EXPECT_EQ(listed.exit_status, 1);
    EXPECT_THAT(listed.after(log + ":1: "), StartsWith("2 x gemm"));
    EXPECT_EQ(listed.lines().back(), "2 problems, which occur 3 times");

    const std::string report = directory / "report";
    const DriverRun run = profile("run " + log + " --csv " + report + ".csv --json " + report +
                                  ".json --html " + report + ".html");
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_THAT(run.errors, StartsWith(log + ":4: "));
    EXPECT_EQ(count_of(run.out, "verified, guessed: "), 2U) << run;
    EXPECT_EQ(count_of(read_text(report + ".csv"), "verified"), 2U);
    EXPECT_THAT(read_text(report + ".json"), HasSubstr("<b>model.log"));
    EXPECT_THAT(read_text(report + ".html"),
                testing::AllOf(HasSubstr("&lt;b&gt;model.log"), Not(HasSubstr("<b>model"))));
}

TEST_F(Profiler, AProblemThatCannotRunIsReportedAsFailedAndNotAsBadInput) {
    const std::string report = directory / "report";
    const DriverRun run = profile(
        "run " + log_of({37}, "ckProfiler gemm 1 1 1 1 0 1 2000000 2000000 2000000 -1 -1 -1") +
        " --csv " + report + ".csv --json " + report + ".json --html " + report + ".html");
    EXPECT_EQ(run.exit_status, 1) << run;
    EXPECT_THAT(run.errors, HasSubstr("too large"));
    EXPECT_THAT(read_text(report + ".csv"),
                testing::AllOf(HasSubstr(",failed,"), Not(HasSubstr("bad_input"))));
}

TEST_F(Profiler, IntegersAreNotFilledWithRealsThatRoundToZero) {
    const DriverRun run = succeeding("gemm 3 1 1 2 1 0 5 3 7 -1 -1 -1 --instance 0");
    EXPECT_THAT(run.after("a: "), testing::ContainsRegex("[2-5]"));
    EXPECT_THAT(run.after("b: "), testing::ContainsRegex("[2-5]"));
}

TEST_F(Profiler, TuningIsNotRepeatedAndRunUsesIt) {
    const std::string log = log_of({37, 39});
    EXPECT_EQ(count_of(succeeding("tune " + log).out, "verified, measured: "), 2U);
    const std::string results = read_text(path);
    EXPECT_EQ(count_of(succeeding("tune " + log).out, "measured earlier"), 2U);
    EXPECT_EQ(read_text(path), results);
    EXPECT_EQ(count_of(succeeding("run " + log).out, "verified, stored: "), 2U);
    EXPECT_EQ(count_of(succeeding("run --untuned " + log).out, "verified, guessed: "), 2U);
}

TEST_F(Profiler, AStoredTimeIsForOneOfAProblemsRepeats) {
    // GNHWC with G = 16 is sixteen problems in a row.
    const std::string log =
        log_of({}, "grouped_conv_fwd 1 0 0 1 1 0 1 2 16 2 5 3 3 3 7 7 1 1 1 1 1 1 1 1");
    const std::string report = directory / "report.json";
    const auto milliseconds_in = [](const std::string& file) {
        const std::string text = read_text(file), key = "\"milliseconds\":";
        return std::stod(text.substr(text.find(key) + key.size()));
    };
    const std::string arguments = log + " --json " + report;
    for (const char* command : {"tune ", "run --sweep "}) {
        std::filesystem::remove(path);
        // The second command recalls what the first has stored.
        for (const char* step : {command, "tune "}) {
            succeeding(step + arguments);
            EXPECT_NEAR(milliseconds_in(report) / milliseconds_in(path), 16, 0.01) << step;
        }
    }
}

TEST_F(Profiler, OneReportDoesNotReplaceAnother) {
    const std::string log = log_of({37}), report = directory / "report";
    expect_refused("run " + log + " --csv " + report + " --json " + report, "another report");
    succeeding("run " + log + " --csv /dev/stdout --json /dev/stdout");
    write_text(report, "earlier");
    succeeding("run " + log + " --list-instances --csv " + report);
    succeeding("gemm 1 1 1 1 0 1 37 21 19 -1 -1 -1 --list-instances --csv " + report);
    EXPECT_EQ(read_text(report), "earlier");
}

TEST_F(Profiler, AKilledRunResumes) {
    const std::string log = log_of({37, 39, 41});
    // With no reader, printing the first result kills it.
    const pid_t child = start_child([&] {
        std::array<int, 2> ends{};
        ASSERT_EQ(::pipe(ends.data()), 0);
        ::close(ends[0]);
        ::dup2(ends[1], STDOUT_FILENO);
        static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
        ::execl(PROFILER, PROFILER, "run", log.c_str(), nullptr);
    });
    ASSERT_FALSE(succeeds(child));

    const DriverRun resumed = succeeding("run " + log);
    EXPECT_EQ(count_of(resumed.out, "measured earlier"), 1U) << resumed;
    EXPECT_THAT(resumed.lines().back(), StartsWith("3 of 3 problems verified"));
    EXPECT_THAT(succeeding("run " + log).out, Not(HasSubstr("measured earlier")));
}

TEST_F(Profiler, ShardsShareTheProblemsAndMergeJoinsThem) {
    const std::string log = log_of({37, 39, 41});
    {
        const ScopedVariable rank("SLURM_PROCID", "1"), size("SLURM_STEP_NUM_TASKS", "2");
        EXPECT_THAT(succeeding("tune " + log).out,
                    testing::AllOf(HasSubstr("m=39"), Not(HasSubstr("m=37"))));
    }
    EXPECT_THAT(succeeding("tune --shard 0/2 " + log).out, HasSubstr("2 of 2 problems verified"));
    EXPECT_FALSE(std::filesystem::exists(path));
    EXPECT_THAT(succeeding("merge").out, StartsWith("3 results from 2 files"));
    EXPECT_EQ(count_of(succeeding("run " + log).out, "verified, stored: "), 3U);
}

TEST_F(Profiler, TwoRanksOfMpirunShareTheProblems) {
    if (run_program("sh", "-c command\t-v\tmpirun").exit_status != 0) {
        ASSERT_EQ(std::getenv("WAVETILE_REQUIRE_MPI"), nullptr) << "there is no mpirun";
        GTEST_SKIP() << "there is no mpirun";
    }
    const ScopedVariable root("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        sure("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    // Both ranks are on this machine, so Open MPI need not look for a remote shell or for spare
    // cores.
    const ScopedVariable launcher("OMPI_MCA_plm", "isolated"),
        crowded("OMPI_MCA_rmaps_base_oversubscribe", "1");
    const DriverRun run =
        run_program("mpirun", std::string("-n 2 ") + PROFILER + " tune " + log_of({37, 39, 41}));
    EXPECT_EQ(run.exit_status, 0) << run;
    EXPECT_EQ(count_of(run.out, "verified, measured: "), 3U) << run;
    EXPECT_THAT(succeeding("merge").out, StartsWith("3 results from 2 files"));
}

TEST_F(Profiler, ChecksAndCountsKernelsThatItCompiles) {
    const std::string log = log_of({37});
#if defined(WAVETILE_BACKEND_EMULATOR)
    // The second has a stored result, which must not excuse it from running.
    for (const char* command : {"tune ", "tune ", "run "}) {
        const DriverRun run = succeeding(command + log + " --check --stats");
        EXPECT_THAT(run.after("check: "), StartsWith("no faults in staged_"));
        EXPECT_THAT(run.after("  global loads: "), HasSubstr("% coalesced"));
        EXPECT_THAT(run.out, HasSubstr("    wavetile/kernel/staged/staged_loop.hpp:"));
    }
    const DriverRun sweep = succeeding("gemm 1 1 1 1 0 1 37 21 19 -1 -1 -1 --check");
    EXPECT_EQ(count_of(sweep.out, "\ncheck: no faults"), count_of(sweep.out, "\nPerf: "));
#else
    expect_refused("run " + log + " --check", "--check needs the emulator");
#endif
    expect_refused("merge --stats", "--stats has no meaning for merge");
}

TEST_F(Profiler, TheOnlineDriverHasItsOwnNumbersAndReportsTheCache) {
    const ScopedVariable cache("WAVETILE_CACHE_DIR", (directory / "cache").c_str());
    const auto run = [](const std::string& layout_and_algorithm) {
        return run_program(ONLINE_DRIVER,
                           layout_and_algorithm + " 1 5 0 1 2 16 8 3 3 7 7 1 1 1 1 1 1 1 1");
    };
    const DriverRun cold = run("1 3"), warm = run("1 5"), dlops = run("0 1");
    for (const DriverRun* one : {&cold, &warm, &dlops}) expect_verified(*one);
    EXPECT_THAT(cold.after("Compile time : "), HasSubstr("cache miss"));
    EXPECT_THAT(warm.after("Compile time : "), HasSubstr("cache hit"));
    EXPECT_THAT(cold.out, HasSubstr("v4r4r4_xdlops_nhwc"));
    EXPECT_THAT(dlops.out,
                testing::AllOf(HasSubstr("v6r1_dlops_nchw"), HasSubstr("instance: staged_fma_")));
    EXPECT_THAT(run("1 2").errors, HasSubstr("needs layout 0"));
}

}  // namespace
}  // namespace wavetile::test
