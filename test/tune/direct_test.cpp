// The direct convolution kernels, and the tiles that only online compilation reaches.
#include <cmath>

#include "support/inspection.hpp"
#include "support/random.hpp"
#include "tune/online_case.hpp"
#include "tune/own_results.hpp"

namespace wavetile::test {
namespace {

using enum ConvDirection;

/// An instance, and what it asks of a problem. A 0 leaves that to chance.
struct Family {
    const char* instance;
    ConvDirection direction;
    Long group_inputs = 0;
    Long group_outputs = 0;
    /// The groups are a multiple of this, or with 0 there is one.
    Long groups = 1;
    Long taps = 0;
    Long stride = 0;
    int rank = 2;
    const reference::ElementType* type = &reference::element_type<f16>;
    ChannelOrder order = Nhwc::order;

    bool suits_device() const {
        return std::string_view(instance).starts_with("depthwise") ||
               facts_of(device().target).vendor == Vendor::nvidia;
    }

    ConvProblem<3> draw(Random& random) const {
        const auto channels = [&](Long fixed) {
            return fixed > 0 ? fixed : random.between(1, 5) * random.among<Long>({1, 1, 4, 8});
        };
        ConvProblem<3> problem{
            .batch = random.between(1, 4),
            .groups = max<Long>(groups * random.between(1, group_inputs > 0 ? 11 : 2), 1),
            .input = {1, 1, 1},
            .filter = {1, 1, 1},
            .flip_filter = random.one_in(4)};
        problem.in_channels = problem.groups * channels(group_inputs);
        problem.out_channels = problem.groups * channels(group_outputs);
        for (int axis = 3 - rank; axis < 3; ++axis) {
            problem.filter[axis] = taps > 0 ? taps : random.between(1, rank == 2 ? 4 : 3);
            problem.stride[axis] = stride > 0 ? stride : random.among<Long>({1, 1, 2, 3});
            problem.dilation[axis] = taps > 0 ? 1 : random.among<Long>({1, 1, 2});
            problem.pad_before[axis] = random.between(0, 2);
            problem.pad_after[axis] = random.between(0, 2);
            problem.input[axis] = problem.dilation[axis] * (problem.filter[axis] - 1) +
                                  random.between(1, rank == 2 ? 17 : 5);
        }
        return problem;
    }

    Case bind(const ConvProblem<3>& problem, const Fusion& fusion = {}) const {
        return rank == 2 ? online_convolution<2>(problem, direction, *type, fusion, order)
                         : online_convolution<3>(problem, direction, *type, fusion, order);
    }
};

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

class Direct : public WithOwnResults {
    const Result<Inspection> checks_on_the_emulator_ = start_inspection();
};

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

void expect_bias_and_residual(const Family& family, const ConvProblem<3>& problem) {
    const reference::Shape output = family.bind(problem).definition().output;
    const reference::ElementType& type = *family.type;
    GuardedTensor further(output, type, 0, 0);
    further.fill(random_values(type, 7));
    const auto* data = static_cast<const f16*>(further.on_device());
    const Fusion fusion{.epilogue = {.type = "AddBoth",
                                     .source = R"(
struct AddBoth {
    using Inputs = wavetile::Inputs<wavetile::f16, wavetile::f16>;
    WAVETILE_DEVICE float operator()(float sum, float bias, float residual) const {
        return sum + 2 * bias + residual;
    }
};)",
                                     .inputs = {"f16", "f16"}},
                        .inputs = {per_channel(data), like_output(data)},
                        .on_host = [&](double sum, const reference::Coordinates& at) {
                            return reference::Expected{
                                .value = sum + 2 * type.load(further.on_host(), at[1]) +
                                         type.load(further.on_host(), output.offset_of(at)),
                                .error = 1e-6};
                        }};
    EXPECT_TRUE(Trial(family.bind(problem, fusion))
                    .passes_planned({.split = Split::none, .instance = family.instance}));
}

TEST_F(Direct, EpiloguesReadABiasAndAResidual) {
    ConvProblem<3> problem{.batch = 3,
                           .in_channels = 200,
                           .out_channels = 200,
                           .groups = 200,
                           .input = {1, 11, 10},
                           .filter = {1, 3, 3}};
    expect_bias_and_residual({"depthwise_fma_f16_2x4x4_t3x3_u1", forward}, problem);
    if (device().target != Target::sm_90a) return;
    problem.groups = 50;
    expect_bias_and_residual({"halo_mma_f16_128x32x4_w4_b4", forward}, problem);
    problem.groups = 1;
    problem.filter = {1, 1, 1};
    // Three consumers; and two boxes down for each wave.
    expect_bias_and_residual({"tma_wgmma_f16_192x128x64_s4_kkn", forward}, problem);
    expect_bias_and_residual({"tma_wgmma_f16_256x128x64_s4_kkn", forward}, problem);
}

TEST_F(Direct, AChannelsFirstResultCanGoThroughTheWorkspace) {
    if (device().target != Target::sm_90a) GTEST_SKIP() << "only TMA's kernels repack";
    const Family family{.instance = "tma_wgmma_f16_128x64x64_s8_knn_packed",
                        .direction = backward_data,
                        .order = Nchw::order};
    const ConvProblem<3> problem{.batch = 3,
                                 .in_channels = 75,
                                 .out_channels = 24,
                                 .input = {1, 11, 9},
                                 .filter = {1, 3, 3},
                                 .stride = {1, 2, 2}};
    const Case tested = family.bind(problem);
    const CasePlan plan = require(tested.plan({.instance = family.instance}));
    EXPECT_EQ(plan.launches.back().instance, "unpack");
    EXPECT_TRUE(Trial(tested).passes_with(plan));
    expect_bias_and_residual(family, problem);

    // Each channel starts at another place in a sector, and its pixels are several tiles.
    ConvProblem<3> larger = problem;
    larger.input = {1, 11, 17};
    for (const Long shift : {0, 1, 15}) {
        EXPECT_TRUE(Trial(family.bind(larger), {.shifts = {0, 0, shift}})
                        .passes_planned({.instance = family.instance}));
    }
    // With gaps between rows, and then between pixels too.
    for (const Long pixel : {1, 2}) {
        larger.input_strides = Array<Long, 5>{75 * 400, 400, 400, 36, pixel};
        EXPECT_TRUE(Trial(family.bind(larger)).passes_planned({.instance = family.instance}));
    }
    const Family wide{.instance = "tma_wgmma_tf32_to_f32_128x64x32_s8_kkn_packed",
                      .direction = backward_data,
                      .type = &reference::element_type<tf32>,
                      .order = Nchw::order};
    EXPECT_TRUE(Trial(wide.bind(problem)).passes_planned({.instance = wide.instance}));
}

TEST_F(Direct, WarpgroupsFinishEachOfTheirTilesInTurn) {
    if (device().target != Target::sm_90a) GTEST_SKIP() << "only Hopper has warpgroups";
    const auto expect_right = [](const char* instance, Long rows, Long steps) {
        const Family family{instance, forward};
        const ConvProblem<3> problem{.batch = 1,
                                     .in_channels = 64 * steps,
                                     .out_channels = 24,
                                     .input = {1, 1, rows},
                                     .filter = {1, 1, 1}};
        EXPECT_TRUE(Trial(family.bind(problem))
                        .passes_planned({.split = Split::none, .instance = instance}));
    };
    // Two blocks get a second tile.
    expect_right("tma_wgmma_f16_128x192x64_s2_c2_kkn", Long{128} * (device().compute_units + 2), 2);
    for (const Long steps : {2, 3, 4, 7}) {
        const Long tiles = device().is_emulated ? 1 : 3 * device().compute_units;
        expect_right("tma_wgmma_f16_192x192x64_s3_kkn", 192 * tiles, steps);
        expect_right("tma_wgmma_f16_256x128x64_s4_kkn", 256 * tiles, steps);
    }
}

TEST_F(Direct, BlocksWithNoStepsFinish) {
    if (device().target != Target::sm_90a) GTEST_SKIP() << "only Hopper has warpgroups";
    // No tap reaches three of the four phases.
    const ConvProblem<3> problem{.batch = 2,
                                 .in_channels = 72,
                                 .out_channels = 320,
                                 .input = {1, 6, 6},
                                 .filter = {1, 1, 1},
                                 .stride = {1, 2, 2}};
    for (const char* instance :
         {"tma_wgmma_f16_128x128x64_s4_knn", "tma_wgmma_f16_128x128x64_s4_c2_knn"}) {
        const Case tested = Family{instance, backward_data}.bind(problem);
        for (const Split split : {Split::none, Split::split_k, Split::stream_k}) {
            EXPECT_TRUE(Trial(tested).passes_planned({.split = split, .instance = instance}));
        }
    }
}

}  // namespace
}  // namespace wavetile::test
