// The direct convolution kernels.
#include <cmath>

#include "tune/family.hpp"

namespace wavetile::test {
namespace {

using enum ConvDirection;

// clang-format off
constexpr Family families[] = {
    {"depthwise_fma_f16_2x4x4_t3x3_u1", forward, 1, 1, 4, 3, 1},
    {"depthwise_fma_f16_2x4x4_t3x3_u1", backward_data, 1, 1, 4, 3, 1},
    {"depthwise_fma_f16_2x4x4_t3x3_u1", backward_weight, 1, 1, 4, 3, 1},
    {"depthwise_fma_f16_2x2x8_t2x2_u1", backward_data, 1, 1, 8, 3, 2},
    {"depthwise_fma_f32_2x2x1_t5x5_u2", forward, 1, 1, 1, 5, 2, 2, &reference::element_type<f32>},
    {"halo_mma_f16_128x32x4_w4_b4", forward, 4, 4},
    {"halo_mma_f16_128x32x4_w4_b4", backward_data, 4, 4},
    {"halo_mma_f16_128x32x4_w4_b2_r96", backward_weight, 4, 4},
    {"halo_mma_f16_128x64x16_w8_b2", forward, 16, 16},
    {"halo_mma_f16_128x64x16_w8_b2_r80", backward_weight, 16, 16},
    {"halo_mma_f16_64x32x32_w4_b2", forward},
    {"halo_mma_f16_64x32x32_w4_b2", forward, 3, 0, 0},
    {"halo_mma_f16_64x32x32_w4_b2", backward_data, 0, 1, 0},
    {"halo_mma_bf16_128x16x16_w8_b1_r64", backward_weight, 3, 0, 0, 0, 0, 3, &reference::element_type<bf16>},
    {"halo_mma_f16_64x32x32_w4_b2", backward_data, 0, 0, 1, 0, 0, 3},
    {"halo_mma_bf16_128x16x16_w8_b1_r64", backward_weight, 0, 0, 1, 0, 0, 3, &reference::element_type<bf16>}};
// clang-format on

using Direct = CheckedOnline;

TEST_F(Direct, RandomProblemsAreRight) {
    const int problems = device().is_emulated ? 8 : 60;
    Random random(1);
    for (const Family& family : families) {
        if (!family.suits_device()) continue;
        int taken = 0;
        for (int i = 0; i < problems; ++i) {
            const Case tested = family.bind(family.draw(random));
            const bool is_shifted = random.one_in(4) && family.group_inputs != 1;
            // An instance's LDS and registers do not hold every filter.
            const auto plan =
                tested.plan({.alignment = is_shifted ? 2 : 16, .instance = family.instance});
            if (!plan && plan.status().code() == StatusCode::unsupported) continue;
            ASSERT_TRUE(is_ok(plan.status()));
            Trial trial(tested, {.shifts = {is_shifted, is_shifted, is_shifted},
                                 .has_guards = random.one_in(2)});
            ASSERT_TRUE(trial.passes_with(*plan));
            ++taken;
        }
        EXPECT_GE(taken, problems / 2) << family.instance;
    }
}

TEST_F(Direct, ANanStaysInItsGroup) {
    for (const Family& family : families) {
        if (!family.suits_device() || family.group_inputs == 0 || family.groups == 0) continue;
        // With less than half of Hopper's LDS, the widest instance does not hold a 3x3 filter.
        const Long any_taps = device().target == Target::sm_80 ? 2 : 3;
        const Long taps = family.taps > 0 ? family.taps : any_taps;
        const Long stride = max<Long>(family.stride, 1);
        const Long channels = 8 * family.group_inputs;
        Trial trial(family.bind({.batch = 2,
                                 .in_channels = channels,
                                 .out_channels = channels,
                                 .groups = 8,
                                 .input = {1, 9, 7},
                                 .filter = {1, taps, taps},
                                 .stride = {1, stride, stride}}));
        // In every direction the first operand is an image, and all of its second group is NaN.
        trial.first.fill(
            [&](Long offset) { return offset % channels / family.group_inputs == 1 ? NAN : 0.5; });
        const CasePlan plan = require(trial.tested.plan({.instance = family.instance}));
        const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes));
        require(plan.run(trial.pointers(), workspace, nullptr));
        trial.output.download();

        const Long size = trial.definition.output.size();
        Long nans = 0;
        for (Long offset = 0; offset < size; ++offset) {
            if (!std::isnan(family.type->load(trial.output.on_host(), offset))) continue;
            ++nans;
            const Long channel = family.direction == backward_weight ? offset / (size / channels)
                                                                     : offset % channels;
            ASSERT_EQ(channel / family.group_inputs, 1) << family.instance;
        }
        EXPECT_GT(nans, 0) << family.instance;
    }
}

TEST_F(Direct, EpiloguesReadABiasAndAResidual) {
    ConvProblem<3> problem{.batch = 3,
                           .in_channels = 200,
                           .out_channels = 200,
                           .groups = 200,
                           .input = {1, 11, 10},
                           .filter = {1, 3, 3}};
    expect_bias_and_residual({"depthwise_fma_f16_2x4x4_t3x3_u1", forward}, problem);
    if (facts_of(device().target).vendor != Vendor::nvidia) return;
    problem.groups = 50;
    expect_bias_and_residual({"halo_mma_f16_128x32x4_w4_b4", forward}, problem);
}

}  // namespace
}  // namespace wavetile::test
