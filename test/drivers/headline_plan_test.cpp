// The headline lines' descriptors and grids, read from plans so that nothing has to run.
#include <gtest/gtest.h>

#include <sstream>

#include "drivers/planner.hpp"
#include "headline_lines.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

Result<profiler::AnyPlan> plan_of(const HeadlineLine& line) {
    ConvProblem<2> problem;
    std::istringstream sizes(line.sizes);
    sizes >> problem.batch >> problem.out_channels >> problem.in_channels;
    for (auto* axes : {&problem.filter, &problem.input, &problem.stride, &problem.dilation,
                       &problem.pad_before, &problem.pad_after}) {
        sizes >> (*axes)[0] >> (*axes)[1];
    }
    const auto plan = line.driver == Driver::forward
                          ? profiler::plan_algorithm<profiler::ForwardFamily, f16>
                          : profiler::plan_algorithm<profiler::BackwardDataFamily, f16>;
    return plan(problem, std::stoi(split(line.layout_and_algorithm, ' ')[1]),
                {.split = Split::none});
}

TEST(HeadlinePlans, HaveTheOriginalFigures) {
    for (const HeadlineLine& line : headline_lines) {
        SCOPED_TRACE(std::string(line.layout_and_algorithm) + " ... " + line.sizes);
        const auto plan = plan_of(line);
        ASSERT_TRUE(plan.ok()) << plan.status().message();
        std::vector<LaunchSummary> launches = plan->launches;
        std::erase_if(launches, [](const LaunchSummary& launch) {
            return launch.role != LaunchSummary::Role::gemm;
        });
        ASSERT_EQ(launches.size(), 1);
        const LaunchSummary& gemm = launches.front();
        EXPECT_EQ(gemm.m, line.m);
        EXPECT_EQ(gemm.n, line.n);
        EXPECT_EQ(gemm.k, line.k0 * headline_k1);
        if (current_device()->target != Target::gfx908) continue;
        EXPECT_EQ(plan->launches.size(), 1);
        EXPECT_EQ(gemm.k_pack, headline_k1);
        EXPECT_EQ(gemm.blocks, line.blocks);
        EXPECT_EQ(gemm.threads, headline_threads);
    }
}

}  // namespace
}  // namespace wavetile::test
