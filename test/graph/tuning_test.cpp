// Split reductions, benchmarking and autotuning. They compile many kernels, so they are slow.
#include "graph/harness.hpp"

namespace wavetile::graph::test {
namespace {

using Tuning = GraphTest;

TEST_F(Tuning, ASplitReductionKeepsItsEpilogue) {
    const ResidualBlock block(graph, 64);
    need(graph.build_operation_graph(&handle));
    need(graph.create_execution_plan_ext(engine_id(engines::fused), {{knobs::split_k, 3}}));
    need(graph.build_plans());
    EXPECT_EQ(plan_of(graph).kernels[0].launches, 2);
    EXPECT_TRUE(Trial(graph).runs(handle));
}

TEST_F(Tuning, BenchmarkingStoresItsWinner) {
    output(graph.matmul(input("a", {8, 3}), input("b", {3, 5}), {}));
    need(graph.build_operation_graph(&handle));
    need(graph.create_execution_plan_ext(engine_id(engines::fused), {{knobs::benchmarking, 1}}));
    need(graph.build_plans());
    EXPECT_TRUE(Trial(graph).runs(handle));
    EXPECT_THAT(wavetile::test::read_text(path),
                testing::HasSubstr(plan_of(graph).kernels[0].name));
}

TEST_F(Tuning, BenchmarkingReadsTheEpiloguesInputs) {
    const auto product = graph.matmul(input("a", {8, 3}), input("b", {3, 5}), {});
    output(graph.pointwise(product, input("residual", {8, 5}), mode(PointwiseMode::ADD)));
    need(graph.build_operation_graph(&handle));
    need(graph.create_execution_plan_ext(engine_id(engines::fused), {{knobs::benchmarking, 1}}));
    need(graph.build_plans());
    EXPECT_TRUE(Trial(graph).runs(handle));
    EXPECT_THAT(wavetile::test::read_text(path), testing::HasSubstr(" inputs=1\""));
}

TEST_F(Tuning, AutotuningRunsEveryBuiltInPlan) {
    const ResidualBlock block(graph);
    need(graph.build(&handle, {HeuristicMode::A}, BuildPlanPolicy::ALL));
    for (std::int64_t index = 0; index < graph.get_execution_plan_count(); ++index) {
        need(graph.build_plan_at_index(index));
        EXPECT_TRUE(Trial(graph).runs(handle));
    }
    Trial trial(graph);
    ASSERT_TRUE(is_good(graph.autotune(&handle, trial.pointers,
                                       trial.workspace(graph.get_autotune_workspace_size()))));
    EXPECT_TRUE(trial.matches_host());
}

}  // namespace
}  // namespace wavetile::graph::test
