// `--check` and `--stats` on the drivers.
#include <gmock/gmock.h>

#include "run_driver.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

using testing::HasSubstr;

#if defined(WAVETILE_BACKEND_EMULATOR)

using testing::StartsWith;

TEST(DriverInspection, EveryDriverPassesItsChecks) {
    for (const Driver driver : {Driver::forward, Driver::backward_data, Driver::backward_weight}) {
        const DriverRun run =
            run_driver(driver, "1 1 1 5 0 1 2 24 16 3 3 9 9 2 2 1 1 1 1 1 1 --check");
        expect_verified(run);
        EXPECT_THAT(run.after("check: "), StartsWith("no faults"));
        EXPECT_THAT(run.out, testing::Not(HasSubstr("statistics")));
    }
}

TEST(DriverInspection, StatisticsAreOfOneRun) {
    const DriverRun run = run_driver(Driver::gemm, "1 1 1 5 0 3 256 256 128 --stats");
    expect_verified(run);
    EXPECT_THAT(run.after("  launches: "), StartsWith("1, "));
    EXPECT_THAT(run.out,
                HasSubstr(" instructions, " + std::to_string(2 * 256 * 256 * 128) + " flops\n"));
    EXPECT_THAT(run.after("  global stores: "),
                HasSubstr(" instructions, " + std::to_string(256 * 256 * 2) + " bytes"));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("check: ")));
}

TEST(DriverInspection, ARaceFailsThoughTheResultIsRight) {
    expect_verified(run_with_fault(Fault::race));
    const DriverRun run = run_with_fault(Fault::race, " --check");
    EXPECT_EQ(run.exit_status, 1) << run;
    EXPECT_THAT(run.errors,
                testing::ContainsRegex(
                    "faulty_driver.cpp:[0-9]+: block 0, wave 0, lane 1: race: it writes LDS at 0"));
}

#else

TEST(DriverInspection, AGpuBuildRefuses) {
    for (const std::string option : {"--check", "--stats", "--capture here"}) {
        const DriverRun run = run_driver(Driver::gemm, "1 1 1 5 0 1 8 8 8 " + option);
        EXPECT_EQ(run.exit_status, 1) << run;
        EXPECT_THAT(run.errors, HasSubstr("needs the emulator"));
    }
}

#endif

}  // namespace
}  // namespace wavetile::test
