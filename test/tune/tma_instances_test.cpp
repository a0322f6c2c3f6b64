// The instances of the TMA main loop that only online compilation reaches.
#include <set>
#include <vector>

#include "tune/family.hpp"

namespace wavetile::test {
namespace {

using enum ConvDirection;

class TmaInstances : public CheckedOnline {
protected:
    void SetUp() override {
        CheckedOnline::SetUp();
        if (device().target != Target::sm_90a) GTEST_SKIP() << "only Hopper has TMA";
    }

    static constexpr ConvProblem<3> pointwise{.batch = 3,
                                              .in_channels = 200,
                                              .out_channels = 200,
                                              .input = {1, 11, 10},
                                              .filter = {1, 1, 1}};
};

TEST_F(TmaInstances, EpiloguesReadABiasAndAResidual) {
    // Three consumers; two boxes down for each wave; and stages that receive sums.
    for (const char* instance :
         {"tma_wgmma_f16_192x128x64_s4_kkn", "tma_wgmma_f16_256x128x64_s4_kkn",
          "tma_wgmma_f16_128x64x64_s4_d2_kkn"}) {
        expect_bias_and_residual({instance, forward}, pointwise);
    }
}

TEST_F(TmaInstances, AChannelsFirstResultCanGoThroughTheWorkspace) {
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

TEST_F(TmaInstances, LanesCarryTheBoxesThatCrossFromOneImageIntoTheNext) {
    const Family family{
        .instance = "tma_wgmma_f16_128x256x64_s4_kkn", .direction = forward, .order = Nchw::order};
    // Each image is three boxes and an eighth, and the last tile has boxes past the end.
    const ConvProblem<3> problem{.batch = device().is_emulated ? 3 : 403,
                                 .in_channels = 24,
                                 .out_channels = 72,
                                 .input = {1, 10, 20},
                                 .filter = {1, 1, 1}};
    EXPECT_TRUE(Trial(family.bind(problem))
                    .passes_planned({.split = Split::none, .instance = family.instance}));
    expect_bias_and_residual(family, problem);
}

TEST_F(TmaInstances, WarpgroupsFinishEachOfTheirTilesInTurn) {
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
    // Smaller tiles take turns only in a block's last, and only if that is long.
    expect_right("tma_wgmma_f16_128x128x64_s2_kkn", Long{128} * (device().compute_units + 1), 4);
    for (const Long steps : {7, 8}) expect_right("tma_wgmma_f16_192x128x64_s4_kkn", 192, steps);
    for (const Long steps : {2, 3, 4, 7}) {
        const Long tiles = device().is_emulated ? 1 : 3 * device().compute_units;
        expect_right("tma_wgmma_f16_192x192x64_s3_kkn", 192 * tiles, steps);
        expect_right("tma_wgmma_f16_256x128x64_s4_kkn", 256 * tiles, steps);
    }
}

TEST_F(TmaInstances, ReversedRoundsTakeEveryStep) {
    const Family family{"tma_wgmma_f16_64x32x64_s4_kkn", forward};
    // Nine tiles across, a little over two rounds of them, and a last step that is not full.
    const ConvProblem<3> problem{.batch = 1,
                                 .in_channels = 136,
                                 .out_channels = Long{9} * 32,
                                 .input = {1, 1, Long{64} * (2 * device().compute_units / 9 + 1)},
                                 .filter = {1, 1, 1}};
    for (const Split split : {Split::none, Split::stream_k}) {
        EXPECT_TRUE(Trial(family.bind(problem))
                        .passes_planned({.split = split, .instance = family.instance}));
    }
}

TEST_F(TmaInstances, OnlyAWideOutputReversesEverySecondRound) {
    constexpr Long step = 64;
    constexpr Long depth = 3 * step;
    // Three steps add 2^30, -2^30 and 1. Backwards, the 1 is rounded away.
    const auto operand = [](Long lines, float second_step) {
        std::vector<f16> elements(lines * depth);
        for (Long line = 0; line < lines; ++line) {
            elements[line * depth] = f16(32768.0F);
            elements[line * depth + step] = f16(second_step);
            elements[line * depth + 2 * step] = f16(1.0F);
        }
        return require(DeviceBuffer::copy_of(elements));
    };
    const auto distinct_sums = [&](Long tiles_across) {
        // As many rounds as there are tiles across.
        const GemmProblem problem{
            .m = Long{64} * device().compute_units, .n = 32 * tiles_across, .k = depth};
        const auto gemm = require(OnlineOperation::gemm(problem, {.b = MatrixOrder::column_major},
                                                        {.input = "f16", .output = "f16"}));
        const auto plan = require(gemm.plan({.solution = "tma_wgmma_f16_64x32x64_s4_kkn"}));
        const DeviceBuffer a = operand(problem.m, 32768.0F);
        const DeviceBuffer b = operand(problem.n, -32768.0F);
        const auto d = require(DeviceBuffer::allocate(problem.m * problem.n * sizeof(f16)));
        require(plan.run({a.data(), b.data(), d.data()}, {}));
        std::set<float> sums;
        for (const f16 sum : require(d.to_vector<f16>())) sums.insert(static_cast<float>(sum));
        return sums;
    };
    EXPECT_EQ(distinct_sums(8), (std::set{1.0F}));
    EXPECT_EQ(distinct_sums(9), (std::set{0.0F, 1.0F}));
}

TEST_F(TmaInstances, BlocksWithNoStepsFinish) {
    // No tap reaches three of the four phases.
    const ConvProblem<3> problem{.batch = 2,
                                 .in_channels = 72,
                                 .out_channels = 320,
                                 .input = {1, 6, 6},
                                 .filter = {1, 1, 1},
                                 .stride = {1, 2, 2}};
    for (const char* instance :
         {"tma_wgmma_f16_128x128x64_s4_knn", "tma_wgmma_f16_128x128x64_s4_c2_knn",
          "tma_wgmma_f16_128x128x64_s4_c2_d2_knn"}) {
        const Case tested = Family{instance, backward_data}.bind(problem);
        for (const Split split : {Split::none, Split::split_k, Split::stream_k}) {
            EXPECT_TRUE(Trial(tested).passes_planned({.split = split, .instance = instance}));
        }
    }
}

TEST_F(TmaInstances, HeldResultsLeaveThoughNoStepsFollow) {
    const Long rows = Long{64} * (device().compute_units + 1);
    // No tap reaches the odd pixels, of which one block has two tiles.
    const Family backward{"tma_wgmma_f16_64x64x64_s4_knn", backward_data};
    const ConvProblem<3> strided{.batch = 1,
                                 .in_channels = 64,
                                 .out_channels = 8,
                                 .input = {1, 1, 2 * rows},
                                 .filter = {1, 1, 1},
                                 .stride = {1, 1, 2}};
    EXPECT_TRUE(Trial(backward.bind(strided))
                    .passes_planned({.split = Split::none, .instance = backward.instance}));

    // The one tile that is left over has too few steps for every block to get a share.
    const Family plain{"tma_wgmma_f16_64x64x64_s4_kkn", forward};
    const ConvProblem<3> deep{.batch = 1,
                              .in_channels = 512,
                              .out_channels = 64,
                              .input = {1, 1, rows},
                              .filter = {1, 1, 1}};
    EXPECT_TRUE(Trial(plain.bind(deep))
                    .passes_planned({.split = Split::stream_k, .instance = plain.instance}));
}

TEST_F(TmaInstances, TheCostModelSharesOutTheDepthOnlyOfFewTiles) {
    const auto favourite_parts = [](const GemmProblem& problem) {
        const auto gemm =
            require(OnlineOperation::gemm(problem, {}, {.input = "f16", .output = "f16"}));
        return require(gemm.solutions()).taking.front().tiling.depth_parts;
    };
    EXPECT_GT(favourite_parts({.m = 24, .n = 1536, .k = 3072}), 1);
    EXPECT_EQ(favourite_parts({.m = 3072, .n = 1536, .k = 3072}), 0);
}

TEST_F(TmaInstances, AClusterCanShareOutTheDepth) {
    const Family families[] = {{"tma_wgmma_f16_128x128x64_s4_c2_d2_mnn", backward_weight},
                               {"tma_wgmma_f16_64x32x64_s2_d4_kkm", forward},
                               {"tma_wgmma_f16_192x64x64_s3_d4_kkn", forward},
                               {"tma_wgmma_f16_256x128x64_s3_d2_kkn", forward}};
    for (const Family& family : families) {
        // Some parts have no steps, and then every part goes round its ring.
        for (const Long depth : {64, 600}) {
            ConvProblem<3> problem = pointwise;
            problem.out_channels = 72;
            if (family.direction == forward) {
                problem.in_channels = depth;
            } else {
                problem.input = {1, 1, depth / 3};
            }
            const Case tested = family.bind(problem);
            const CasePlan whole =
                require(tested.plan({.split = Split::none, .instance = family.instance}));
            EXPECT_EQ(whole.launches.size(), 1);
            EXPECT_EQ(whole.workspace_bytes, 0);
            EXPECT_TRUE(Trial(tested).passes_with(whole));
            for (const Split split : {Split::split_k, Split::stream_k}) {
                EXPECT_TRUE(Trial(tested).passes_planned({.split = split,
                                                          .parts = split == Split::split_k ? 3 : 0,
                                                          .instance = family.instance}));
            }
        }
    }
}

}  // namespace
}  // namespace wavetile::test
