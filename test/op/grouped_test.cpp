// Grouped GEMM.
#include <deque>

#include "op/harness.hpp"
#include "op/random_problems.hpp"
#include "support/capture.hpp"
#include "wavetile/epilogues.hpp"
#include "wavetile/grouped_gemm.hpp"

namespace wavetile::test {

struct AddMatrixNumber {
    WAVETILE_DEVICE float operator()(float sum, Where where) const {
        return sum + static_cast<float>(where.batch * 2 + where.row - where.column);
    }
};

namespace {

/// The tensors of each group, and the checks on them.
template <class Operation>
struct Groups {
    GemmOrders orders;
    std::deque<Trial> trials{};
    std::vector<typename Operation::Group> groups{};

    void add(const GemmProblem& problem, Long shift, const reference::HostEpilogue& epilogue,
             auto... inputs) {
        const Case tested{.description = describe(problem),
                          .input_type = &reference::element_type<f16>,
                          .output_type = &reference::element_type<typename Operation::Output>,
                          .definition = [&] { return reference::gemm(problem, orders); },
                          .epilogue = epilogue};
        const Pointers pointers =
            trials
                .emplace_back(tested, Placement{.shifts = {shift, 0, shift}, .seed = trials.size()})
                .pointers();
        groups.push_back({problem,
                          static_cast<const f16*>(pointers.first),
                          static_cast<const f16*>(pointers.second),
                          static_cast<typename Operation::Output*>(pointers.output),
                          {inputs...}});
    }

    void expect_right_outputs() {
        require(synchronize(nullptr));
        for (Trial& trial : trials) {
            EXPECT_TRUE(trial.has_right_output()) << trial.tested.description;
            trial.output.poison();
        }
    }
};

using Plain = GroupedGemm<f16, RowMajor, RowMajor, RowMajor>;
constexpr GemmOrders plain_orders{RowMajor::order, RowMajor::order, RowMajor::order};

TEST(GroupedGemm, TakesAnyMixOfSizes) {
    Random random(5);
    for (const bool is_aligned : {true, false}) {
        Groups<Plain> all{plain_orders};
        for (const GemmProblem& problem : {GemmProblem{520, 264, 72},
                                           {0, 8, 8},
                                           {8, 16, 0},
                                           {1, 8, 8},
                                           {.m = 33, .n = 40, .k = 200, .batch = 3}}) {
            all.add(problem, 0, {});
        }
        for (int i = 0; !is_aligned && i < 8; ++i) {
            all.add(random_gemm(random, plain_orders), i % 2, {});
        }
        EXPECT_EQ(require(Plain::workspace_bytes(all.groups)), 0U);
        EXPECT_TRUE(is_ok(Plain::run(all.groups)));
        all.expect_right_outputs();
    }
}

TEST(GroupedGemm, MoreGroupsThanALaunchsArgumentsHold) {
    Groups<Plain> all{plain_orders};
    for (Long i = 0; i < 2 * Plain::groups_per_launch + 5; ++i) {
        all.add({.m = 1 + i, .n = 8 + i % 3 * 40, .k = 8 + i % 5 * 8}, 0, {});
    }
    EXPECT_TRUE(is_ok(Plain::run(all.groups)));
    all.expect_right_outputs();

    const DeviceBuffer workspace =
        require(DeviceBuffer::allocate(require(Plain::workspace_bytes(all.groups))));
    ASSERT_GT(workspace.bytes(), 0U);
    EXPECT_TRUE(is_ok(Plain::run(all.groups, {}, workspace)));
    all.expect_right_outputs();
    EXPECT_TRUE(fails_with(Plain::run(all.groups, {}, {workspace.data(), 16}),
                           StatusCode::invalid_argument, "the workspace has 16 bytes"));

#if !defined(WAVETILE_BACKEND_EMULATOR)
    const CapturedGraph graph(
        [&](Stream stream) { return Plain::run(all.groups, {}, workspace, stream); });
    graph.replay();
    all.expect_right_outputs();
    const std::span few(all.groups.data(), Plain::groups_per_launch);
    EXPECT_EQ(
        CapturedGraph([&](Stream stream) { return Plain::run(few, {}, {}, stream); }).launches(),
        1U);
#endif
}

TEST(GroupedGemm, OneInvalidGroupStopsAll) {
    Groups<Plain> all{plain_orders};
    for (int i = 0; i < Plain::groups_per_launch + 1; ++i) all.add({8, 8, 8}, 0, {});
    all.groups.back().b = nullptr;
    EXPECT_TRUE(
        fails_with(Plain::run(all.groups), StatusCode::invalid_argument, "pointer to b is null"));
    all.groups.back().problem.lda = 7;
    EXPECT_TRUE(fails_with(Plain::run(all.groups), StatusCode::invalid_argument, "lda is 7"));
    EXPECT_FALSE(all.trials.front().has_right_output());
}

TEST(GroupedGemm, EachGroupHasItsOwnInputsAndNumber) {
    using Fused = GroupedGemm<Types<f16, f32>, ColumnMajor, RowMajor, ColumnMajor,
                              Tiling{.m = 64, .n = 64}, Chain<Bias<>, AddMatrixNumber>>;
    std::vector<float> bias(200);
    reference::fill(bias.data(), 200, reference::UniformReal{.low = -9, .high = 9});
    const DeviceVector<float> on_device(bias);
    Groups<Fused> all{{ColumnMajor::order, RowMajor::order, ColumnMajor::order}};
    for (Long i = 0; i < 3; ++i) {
        all.add(
            {.m = 24 + 48 * i, .n = 80 - 32 * i, .k = 40, .batch = 2}, 0,
            [&bias, i](double sum, const reference::Coordinates& at) {
                return reference::Expected{
                    .value = sum + bias[5 * i + at[1]] +
                             static_cast<double>((2 * i + at[0]) * 2 + at[1] - at[2]),
                    .error = 1e-5};
            },
            per_row(on_device.data() + 5 * i));
    }
    EXPECT_TRUE(is_ok(Fused::run(all.groups)));
    all.expect_right_outputs();
}

}  // namespace
}  // namespace wavetile::test
