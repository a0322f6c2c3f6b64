// How graphs are cut into kernels, and how plans are ranked. Nothing here is compiled or run.
#include <algorithm>
#include <cstdlib>

#include "graph/harness.hpp"
#include "graph/stored_result.hpp"

namespace wavetile::graph::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Names = std::vector<std::string>;

class Planner : public GraphTest {
protected:
    TensorPointer apply(PointwiseMode chosen, const std::string& name, const TensorPointer& a,
                        const TensorPointer& b = nullptr) {
        return graph.pointwise(a, b, mode(chosen).set_name(name));
    }
    TensorPointer convolve(const std::string& name, const TensorPointer& x) {
        return graph.conv_fprop(x, input("w", {8, 8, 1, 1}), padded_by(0).set_name(name));
    }
    std::vector<Names> cut() {
        std::vector<Names> kernels;
        for (const KernelSummary& kernel : first_plan_of(graph, HeuristicMode::FALLBACK).kernels) {
            kernels.push_back(kernel.nodes);
        }
        return kernels;
    }
    PlanSummary plan_with(const std::vector<KnobSetting>& settings) {
        need(graph.create_execution_plan_ext(engine_id(engines::fused), settings));
        PlanSummary plan;
        need(graph.describe_plan_at_index(0, plan));
        return plan;
    }

    /// Channels for which the cost model splits the reduction, on real and emulated chips.
    static constexpr std::int64_t deep_enough_to_split = 2048;

    TensorPointer image = input("image", {2, 8, 4, 4});
};

TEST_F(Planner, BranchesThatRejoinStayInTheEpilogue) {
    const TensorPointer y = convolve("conv", image);
    output(apply(PointwiseMode::MUL, "gate", apply(PointwiseMode::TANH_FWD, "tanh", y), y));
    EXPECT_EQ(cut(), (std::vector<Names>{{"conv", "tanh", "gate"}}));
}

TEST_F(Planner, AnEpilogueEndsWhereTheResultIsWantedTwice) {
    const TensorPointer y = apply(PointwiseMode::ADD, "add", convolve("conv", image), image);
    output(apply(PointwiseMode::EXP, "exp", y));
    output(apply(PointwiseMode::NEG, "neg", y));
    EXPECT_EQ(cut(), (std::vector<Names>{{"conv", "add"}, {"exp", "neg"}}));
}

TEST_F(Planner, AnEpilogueEndsAtItsFifthInput) {
    TensorPointer y = convolve("conv", image);
    for (const char* name : {"1", "2", "3", "4", "5"}) {
        y = apply(PointwiseMode::ADD, name, y, input(name, {8, 1, 1}));
    }
    output(y);
    EXPECT_EQ(cut(), (std::vector<Names>{{"conv", "1", "2", "3", "4"}, {"5"}}));
}

TEST_F(Planner, TwoProductsThatMeetEachHaveAnEpilogue) {
    const TensorPointer left = convolve("left", image);
    const TensorPointer right = apply(PointwiseMode::ABS, "abs", convolve("right", image));
    output(apply(PointwiseMode::ADD, "add", left, right));
    EXPECT_EQ(cut(), (std::vector<Names>{{"right", "abs"}, {"left", "add"}}));
}

TEST_F(Planner, BatchNormInferenceIsAnEpilogue) {
    const auto channels = [] { return input("c", {1, 8, 1, 1}); };
    const TensorPointer y =
        graph.batchnorm_inference(convolve("conv", image), channels(), channels(), channels(),
                                  channels(), BatchnormInferenceAttributes().set_name("norm"));
    output(apply(PointwiseMode::RELU_FWD, "relu", y));
    EXPECT_EQ(cut(), (std::vector<Names>{{"conv", "norm", "relu"}}));
}

TEST_F(Planner, ALongChainIsCutWhereAKernelIsFull) {
    TensorPointer y = image;
    for (int i = 0; i < 25; ++i) y = apply(PointwiseMode::ADD, "add", y, input("term", {4}));
    output(y);
    // Twelve tensors are a running sum, ten terms and an output.
    EXPECT_THAT(cut(),
                testing::ElementsAre(testing::SizeIs(10), testing::SizeIs(10), testing::SizeIs(5)));
}

TEST_F(Planner, WhatNoOutputNeedsIsLeftOut) {
    convolve("unread", image);
    output(apply(PointwiseMode::ABS, "abs", image));
    EXPECT_EQ(cut(), (std::vector<Names>{{"abs"}}));
}

TEST_F(Planner, VirtualTensorsShareTheWorkspace) {
    TensorPointer y = image;
    for (int i = 0; i < 6; ++i) y = convolve("conv", y);
    output(y);
    // Five results pass through it, and two are alive at a time.
    EXPECT_EQ(first_plan_of(graph).workspace_bytes, 2 * image->get_volume() * 4);
}

TEST_F(Planner, NamesStayTextInADrawing) {
    image->set_name("a\"]; evil -> x [label=\"&lt;\\\n");
    output(apply(PointwiseMode::ABS, "\"}", image));
    const std::string drawing = first_plan_of(graph).to_graphviz();
    EXPECT_THAT(
        drawing,
        HasSubstr(R"([label="a\"]; evil -> x [label=\"&amp;lt;\\ \nFLOAT [2, 8, 4, 4]"];)"));
    EXPECT_THAT(drawing, HasSubstr(R"([shape=box, label="elementwise\n\"}"];)"));
    EXPECT_THAT(drawing, HasSubstr("tensor0 -> kernel0;\n    kernel0 -> tensor1;"));
}

TEST(EngineIds, AreHipdnns) {
    EXPECT_EQ(engine_id("MIOPEN_ENGINE"), 0x15B46865C717A122);
    EXPECT_EQ(engine_id(""), 0);
    EXPECT_EQ(engine_name(engine_id(engines::unfused)), engines::unfused);
}

TEST_F(Planner, TheCostModelRanksPlans) {
    const ResidualBlock block(graph, 64);
    EXPECT_EQ(first_plan_of(graph).engine, engines::fused);
    std::vector<double> estimates;
    for (std::int64_t index = 0; index < graph.get_execution_plan_count(); ++index) {
        PlanSummary plan;
        need(graph.describe_plan_at_index(index, plan));
        estimates.push_back(plan.estimated_microseconds);
    }
    EXPECT_EQ(estimates.size(), 5);
    EXPECT_TRUE(std::ranges::is_sorted(estimates));
    EXPECT_LT(estimates.front(), estimates.back());

    std::vector<std::int64_t> ids;
    need(graph.get_ranked_engine_ids(ids, {HeuristicMode::FALLBACK}));
    EXPECT_EQ(ids, handle.engine_ids());
}

TEST_F(Planner, AStoredResultComesFirstInModeB) {
    const ResidualBlock block(graph);
    const std::string estimated = first_plan_of(graph).kernels[0].name;
    const std::string stored = store_worst_solution_of_residual_block();
    ASSERT_NE(stored, estimated);
    EXPECT_EQ(first_plan_of(graph, HeuristicMode::B).kernels[0].name, stored);
    EXPECT_EQ(first_plan_of(graph, HeuristicMode::A).kernels[0].name, estimated);
    EXPECT_EQ(plan_with({}).kernels[0].name, stored);
    EXPECT_EQ(plan_with({{knobs::deterministic, 1}}).kernels[0].name, estimated);
}

TEST_F(Planner, APreferredEngineComesFirst) {
    const ResidualBlock block(graph);
    const wavetile::test::ScopedVariable usual("HIPDNN_DEFAULT_ENGINE", engines::general);
    EXPECT_EQ(first_plan_of(graph).engine, engines::general);
    graph.set_preferred_engine_id_ext(engines::unfused);
    EXPECT_EQ(first_plan_of(graph).kernels.size(), 4);
    graph.set_preferred_engine_id_ext("MIOPEN_ENGINE");
    EXPECT_EQ(first_plan_of(graph).engine, engines::general);
    EXPECT_THAT(warnings, Contains(HasSubstr("the preferred engine")));
}

TEST_F(Planner, KnobsSteerThePlan) {
    const ResidualBlock block(graph, deep_enough_to_split);
    need(graph.build_operation_graph(&handle));
    std::unordered_map<std::string, Knob> offered;
    need(graph.get_knob_lookup_for_engine(engine_id(engines::fused), offered));
    ASSERT_EQ(offered.size(), 5);
    const auto& instances =
        dynamic_cast<const StringConstraint&>(*offered.at(knobs::instance).constraint());
    ASSERT_GT(instances.getValidValues().size(), 10);
    const std::string last = instances.getValidValues().back();

    EXPECT_EQ(plan_with({{knobs::instance, last}, {knobs::split_k, 1}}).kernels[0].name, last);
    const PlanSummary split = plan_with({{knobs::split_k, 4}});
    EXPECT_THAT(split.kernels[0].name, testing::EndsWith("+splitk4"));
    EXPECT_GT(split.workspace_bytes, 0);
    EXPECT_GT(plan_with({}).workspace_bytes, 0);
    EXPECT_EQ(plan_with({{knobs::workspace_limit, 0}}).workspace_bytes, 0);
    plan_with({{"no.such.knob", 1}});
    EXPECT_THAT(warnings, Contains(HasSubstr("no.such.knob")));
}

TEST_F(Planner, FiltersRejectPlans) {
    const ResidualBlock block(graph, deep_enough_to_split);
    graph.deselect_workspace_greater_than(0).deselect_engines({engines::general});
    EXPECT_EQ(first_plan_of(graph).workspace_bytes, 0);
    EXPECT_TRUE(is_good(graph.check_support()));
    graph.deselect_behavior_notes({BehaviorNote::RUNTIME_COMPILATION});
    EXPECT_TRUE(
        is_error(graph.check_support(), ErrorCode::GRAPH_NOT_SUPPORTED, {"filters", "\"conv\""}));
}

TEST_F(Planner, EnginesCanBeDeselected) {
    const ResidualBlock block(graph);
    first_plan_of(graph);
    graph.deselect_engines({engines::fused, engines::unfused});
    EXPECT_TRUE(is_good(graph.check_support()));
    graph.deselect_engines({engines::general});
    EXPECT_TRUE(is_error(graph.check_support(), ErrorCode::GRAPH_NOT_SUPPORTED, {"filters"}));
}

}  // namespace
}  // namespace wavetile::graph::test
