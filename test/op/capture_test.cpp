// Operations go to the caller's stream and nowhere else, so a graph can capture them. A plan
// replays graphs of its own, and must tell its runs apart by their tensors and epilogues.
#include "support/capture.hpp"

#include <wavetile/epilogues.hpp>

#include "op/harness.hpp"
#include "wavetile/op/binding.hpp"

namespace wavetile::test {
namespace {

TEST(Capture, OperationsReplayFromAGraph) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    GTEST_SKIP() << "the emulator has no graphs";
#else
    // With repacking, phases and a split, in as many launches as the plan says.
    const ConvProblem<3> problem{.batch = 4,
                                 .in_channels = 64,
                                 .out_channels = 128,
                                 .input = {1, 15, 14},
                                 .filter = {1, 3, 3},
                                 .stride = {1, 2, 2}};
    for (const char* name :
         {"forward f16 nchw 2d", "backward_data f16 nhwc 2d", "backward_weight f16 nchw 2d"}) {
        Trial trial(convolution(name).bind(problem));
        const std::string fastest = convolution(name).instances().front();
        const CasePlan plan = require(
            trial.tested.plan({.split = Split::split_k, .parts = 2, .instance = fastest.c_str()}));
        const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes));
        for (const Runner* run : {&plan.run, static_cast<const Runner*>(&trial.tested.run)}) {
            trial.output.poison();
            const CapturedGraph graph(
                [&](Stream stream) { return (*run)(trial.pointers(), workspace, stream); });
            EXPECT_FALSE(trial.has_right_output()) << "it ran during the capture";
            if (run == &plan.run) {
                EXPECT_EQ(graph.launches(), plan.launches.size());
            }
            graph.replay();
            EXPECT_TRUE(trial.has_right_output()) << name;
        }
    }
#endif
}

TEST(Capture, RepeatedRunsFollowTheirOwnTensors) {
    const Case tested = gemm("gemm f16 rcr").bind({.m = 72, .n = 40, .k = 520});
    const std::string fastest = gemm("gemm f16 rcr").instances().front();
    const CasePlan plan =
        require(tested.plan({.split = Split::split_k, .parts = 2, .instance = fastest.c_str()}));
    ASSERT_GT(plan.launches.size(), 1U);
    const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes));
    Trial trials[] = {Trial(tested, {.seed = 1}), Trial(tested, {.seed = 2})};
    // On CUDA the later rounds replay graphs.
    for (int round = 0; round < 6; ++round) {
        for (Trial& trial : trials) {
            trial.output.poison();
            trial.first.fill(random_values(*tested.input_type, round));
            require(plan.run(trial.pointers(), workspace, nullptr));
            EXPECT_TRUE(trial.has_right_output()) << "round " << round;
        }
    }
}

/// The bytes by which a plan tells this epilogue's runs apart.
template <class Functor>
std::string state_of(const Functor& functor) {
    const detail::Binding<detail::Extras<Functor, float, float>> binding{
        .extras = {.functor = functor}};
    detail::Call call{};
    detail::bind(call, binding);
    return {static_cast<const char*>(call.state), static_cast<std::size_t>(call.state_bytes)};
}

TEST(Capture, OnlyAnEpiloguesValuesTellRunsApart) {
    EXPECT_EQ(state_of(Identity{}), "");
    EXPECT_EQ(state_of(Chain<Bias<>, Relu>{}), "");
    EXPECT_EQ(state_of(Scale<>{2}), state_of(Scale<>{2}));
    EXPECT_NE(state_of(Scale<>{2}), state_of(Scale<>{3}));
    EXPECT_NE(state_of(Chain<Relu, Scale<>>{{}, {2}}), state_of(Chain<Relu, Scale<>>{{}, {3}}));
}

}  // namespace
}  // namespace wavetile::test
