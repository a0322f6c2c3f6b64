// Every kernel that the drivers hold runs and is right, not only those that small problems pick.
#include <gtest/gtest.h>

#include "drivers/drivers.hpp"
#include "wavetile/reference.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile::profiler {
namespace {

template <class Family>
void expect_every_instance_passes(const typename Family::Problem& problem, auto definition_of) {
    for (const auto& planner : all_planners<Family>()) {
        for (int algorithm = 0; algorithm < Family::algorithm_count; ++algorithm) {
            Tensors tensors(
                definition_of(algorithm), planner.types,
                {reference::UniformInteger{-2, 2, 1}, reference::UniformInteger{-2, 2, 2}});
            const AnyPlan picked = checked(planner.plan(problem, algorithm, {}));
            ASSERT_FALSE(picked.candidates.empty());
            for (const std::string& instance : picked.candidates) {
                const AnyPlan plan = checked(planner.plan(
                    problem, algorithm, {.split = Split::stream_k, .instance = instance.c_str()}));
                const DeviceBuffer workspace = poisoned_buffer(plan.workspace_bytes);
                tensors.poison_output();
                check(plan.run(tensors.pointers(), workspace, nullptr));
                check(synchronize(nullptr));
                const auto verdict =
                    tensors.verify(tensors.download_output(), current_device()->target);
                EXPECT_TRUE(verdict.passed())
                    << "algorithm " << algorithm << ", " << instance << ": " << verdict.message();
            }
        }
    }
}

template <class Family>
void expect_every_convolution_passes() {
    const ConvProblem<2> problem{.batch = 3,
                                 .in_channels = 24,
                                 .out_channels = 40,
                                 .input = {9, 7},
                                 .filter = {3, 2},
                                 .stride = {2, 1},
                                 .pad_before = {1, 0}};
    expect_every_instance_passes<Family>(problem, [&](int algorithm) {
        return reference::convolution(problem, Family::direction,
                                      conv_algorithms(Family::direction)[algorithm].kernel.order);
    });
}

TEST(ShippedInstances, Forward) { expect_every_convolution_passes<ForwardFamily>(); }
TEST(ShippedInstances, BackwardData) { expect_every_convolution_passes<BackwardDataFamily>(); }
TEST(ShippedInstances, BackwardWeight) { expect_every_convolution_passes<BackwardWeightFamily>(); }

TEST(ShippedInstances, Gemm) {
    const GemmProblem problem{.m = 136, .n = 40, .k = 72};
    expect_every_instance_passes<GemmFamily>(
        problem, [&](int algorithm) { return reference::gemm(problem, gemm_orders(algorithm)); });
}

}  // namespace
}  // namespace wavetile::profiler
