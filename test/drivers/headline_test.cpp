// The headline lines at full size: as they were typed, and with verification.
#include <gmock/gmock.h>

#include "headline_lines.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

class Headline : public testing::TestWithParam<int> {
protected:
    static const HeadlineLine& line() { return headline_lines[GetParam() - 1]; }

    static DriverRun run_with(const std::string& settings) {
        return run_as_typed(line().driver,
                            line().layout_and_algorithm + (' ' + settings + ' ') + line().sizes);
    }
};

TEST_P(Headline, RunsAsTypedInTimeAndPrintsTheOriginalFigures) {
    const DriverRun run = run_with(line().settings);
    ASSERT_EQ(run.exit_status, 0) << run;
    EXPECT_LT(run.seconds, 90);

    const std::array tensors{"in", "wei", "out"};
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        EXPECT_THAT(run.after(tensors[i] + std::string(": dim 4, lengths {")),
                    testing::StartsWith(line().lengths[i] + std::string("}")));
    }
    using std::to_string;
    EXPECT_EQ(run.after("c_m_n_grid_desc{ "),
              to_string(line().m) + ", " + to_string(line().n) + '}');
    if (current_device()->target != Target::gfx908) return;

    const auto operand = [](Long length) {
        return to_string(line().k0) + ", " + to_string(length) + ", " + to_string(headline_k1) +
               '}';
    };
    EXPECT_EQ(run.after("a_k0_m_k1_grid_desc{"), operand(line().m));
    EXPECT_EQ(run.after("b_k0_n_k1_grid_desc{"), operand(line().n));
    EXPECT_EQ(run.after("launch_and_time_kernel: grid_dim {"),
              to_string(line().blocks) + ", 1, 1}, block_dim {" + to_string(headline_threads) +
                  ", 1, 1} ");
    EXPECT_THAT(run.after("instance: "), testing::HasSubstr("mfma"));
}

TEST_P(Headline, Verifies) { expect_verified(run_with("1 5 0 1")); }

INSTANTIATE_TEST_SUITE_P(Line, Headline, testing::Range(1, 6), testing::PrintToStringParamName());

}  // namespace
}  // namespace wavetile::test
