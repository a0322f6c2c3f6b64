// Every instance that the profiler offers is compiled, run and verified.
#include <gmock/gmock.h>

#include <set>

#include "drivers/run_driver.hpp"
#include "support/own_results.hpp"

namespace wavetile::test {
namespace {

class EverySolution : public WithOwnResults {
protected:
    /// At least `least` of the instances must have `kind` in their names.
    static void expect_all_verify(const std::string& command, const std::string& kind = "",
                                  std::size_t least = 24) {
        const DriverRun run = run_program(PROFILER, command + target_option());
        EXPECT_EQ(run.exit_status, 0) << run;
        EXPECT_THAT(run.errors, testing::IsEmpty());
        std::set<std::string> instances;
        for (const std::string& line : run.lines()) {
            if (!line.starts_with("Perf: ")) continue;
            const std::string solution = line.substr(line.find("GB/s, ") + 6);
            if (solution.find(kind) != std::string::npos) {
                instances.insert(solution.substr(0, solution.find_first_of("+ ,")));
            }
        }
        EXPECT_GE(instances.size(), least) << run;
    }
};

// The sizes leave a tail in every tile. Between them the two have both operands in both orders.

TEST_F(EverySolution, OfAConvolution) {
    expect_all_verify("grouped_conv_fwd 1 1 0 1 2 0 1 2 1 3 264 72 3 3 11 9 1 1 1 1 1 1 1 1");
}

TEST_F(EverySolution, OfADepthwiseConvolution) {
    expect_all_verify("grouped_conv_fwd 1 1 0 1 2 0 1 2 72 3 1 1 3 3 11 9 1 1 1 1 1 1 1 1",
                      "depthwise", 12);
}

TEST_F(EverySolution, OfAConvolutionInSmallGroups) {
    if (!target_option().starts_with(" --target sm_")) GTEST_SKIP() << "AMD has no halo kernel";
    expect_all_verify("grouped_conv_fwd 1 1 0 1 2 0 1 2 6 3 8 8 3 3 11 9 1 1 1 1 1 1 1 1", "halo",
                      12);
}

TEST_F(EverySolution, OfAChannelsFirstBackwardPassInPhases) {
    if (!target_option().ends_with("sm_90a")) GTEST_SKIP() << "only TMA's kernels repack";
    expect_all_verify("grouped_conv_bwd_data 1 3 1 2 0 1 2 1 3 72 264 3 3 11 9 2 2 1 1 1 1 1 1",
                      "_packed", 4);
}

TEST_F(EverySolution, OfABackwardPassWithPhasesThatNoTapReaches) {
    if (!target_option().ends_with("sm_90a")) GTEST_SKIP() << "only its waves signal to each other";
    expect_all_verify("grouped_conv_bwd_data 1 1 1 2 0 1 2 1 3 264 72 1 1 11 9 2 2 1 1 0 0 0 0");
}

TEST_F(EverySolution, OfAGemmWithTransposedOperands) {
    expect_all_verify("gemm 1 2 1 2 0 1 296 264 328 -1 -1 -1");
}

}  // namespace
}  // namespace wavetile::test
