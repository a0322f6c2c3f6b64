// Every instance that the profiler offers is compiled, run and verified.
#include <gmock/gmock.h>

#include <set>

#include "drivers/run_driver.hpp"
#include "tune/own_results.hpp"

namespace wavetile::test {
namespace {

class EverySolution : public WithOwnResults {
protected:
    static void expect_all_verify(const std::string& command) {
        const DriverRun run = run_program(PROFILER, command + target_option());
        EXPECT_EQ(run.exit_status, 0) << run;
        EXPECT_THAT(run.errors, testing::IsEmpty());
        std::set<std::string> instances;
        for (const std::string& line : run.lines()) {
            if (!line.starts_with("Perf: ")) continue;
            const std::string solution = line.substr(line.find("GB/s, ") + 6);
            instances.insert(solution.substr(0, solution.find_first_of("+ ,")));
        }
        EXPECT_GE(instances.size(), 24U) << run;
    }
};

// The sizes leave a tail in every tile. Between them the two have both operands in both orders.

TEST_F(EverySolution, OfAConvolution) {
    expect_all_verify("grouped_conv_fwd 1 1 0 1 2 0 1 2 1 3 264 72 3 3 11 9 1 1 1 1 1 1 1 1");
}

TEST_F(EverySolution, OfAGemmWithTransposedOperands) {
    expect_all_verify("gemm 1 2 1 2 0 1 296 264 328 -1 -1 -1");
}

}  // namespace
}  // namespace wavetile::test
