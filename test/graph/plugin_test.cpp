// Loading plugins, good and faulty, and running their plans.
#include <algorithm>
#include <filesystem>

#include "graph/harness.hpp"

namespace wavetile::graph::test {
namespace {

using wavetile::test::ScopedVariable;

class Plugins : public GraphTest {
protected:
    void load(const std::vector<std::string>& paths) {
        set_plugin_paths(paths, PluginLoadingMode::ABSOLUTE);
        handle = Handle();
    }
    void TearDown() override {
        set_plugin_paths({}, PluginLoadingMode::ABSOLUTE);
        GraphTest::TearDown();
    }
    void add_sum() {
        output(graph.pointwise(input("a", {6, 50}), input("b", {6, 50}), mode(PointwiseMode::ADD)));
    }

    const std::int64_t example = engine_id("EXAMPLE_HOST_ENGINE");
};

TEST_F(Plugins, TheExampleRunsWhatItOffers) {
    load({std::filesystem::path(EXAMPLE_PLUGIN).parent_path()});
    ASSERT_THAT(handle.loaded_plugins(),
                testing::ElementsAre(std::filesystem::canonical(EXAMPLE_PLUGIN)));
    add_sum();
    graph.set_preferred_engine_id_ext(example);
    ASSERT_TRUE(builds_and_runs());
    EXPECT_EQ(plan_of(graph).engine, "EXAMPLE_HOST_ENGINE");

    EXPECT_TRUE(is_error(graph.create_execution_plan_ext(example, {{"example.piece", 0}}),
                         ErrorCode::INVALID_VALUE, {"example.piece"}));
    need(graph.create_execution_plan_ext(example, {{"example.piece", 7}}));
    need(graph.build_plans());
    EXPECT_TRUE(Trial(graph).runs(handle));
}

TEST_F(Plugins, ADirectoryIsLoadedInTheOrderOfItsNames) {
    namespace fs = std::filesystem;
    // The links' order is the opposite of their targets'.
    const auto [first, second] =
        std::minmax({fs::canonical(EXAMPLE_PLUGIN), fs::canonical(FAULTY_PLUGIN)});
    fs::create_symlink(second, directory / "a.so");
    fs::create_symlink(first, directory / "b.so");
    load({directory});
    EXPECT_THAT(handle.loaded_plugins(), testing::ElementsAre(second, first));
}

TEST_F(Plugins, OneThatDeclinesIsNotRanked) {
    load({EXAMPLE_PLUGIN});
    const ResidualBlock block(graph);
    need(graph.build_operation_graph(&handle));
    std::vector<std::int64_t> ids;
    need(graph.get_ranked_engine_ids(ids));
    EXPECT_EQ(ids.size(), handle.engine_ids().size() - 1);
    EXPECT_TRUE(is_error(graph.create_execution_plan_ext(example, {}),
                         ErrorCode::GRAPH_NOT_SUPPORTED, {"EXAMPLE_HOST_ENGINE", "one ADD"}));
}

TEST_F(Plugins, AutotuningPutsThePlansInOrderOfSpeed) {
    load({EXAMPLE_PLUGIN});
    add_sum();
    need(graph.build(&handle));
    Trial trial(graph);
    ASSERT_TRUE(is_good(graph.autotune(&handle, trial.pointers, trial.workspace(0))));
    EXPECT_TRUE(trial.matches_host());
    double slowest = 0;
    ASSERT_EQ(graph.get_execution_plan_count(), 4);
    for (std::int64_t index = 0; index < 4; ++index) {
        PlanSummary plan;
        need(graph.describe_plan_at_index(index, plan));
        EXPECT_GT(plan.measured_microseconds, 0);
        EXPECT_GE(plan.measured_microseconds, std::exchange(slowest, plan.measured_microseconds));
        EXPECT_TRUE(index > 0 || plan.name() == plan_of(graph).name());
    }
}

TEST_F(Plugins, BrokenOnesAreReportedAndSkipped) {
    const auto expect_skipped = [&](const std::string& library, const char* reason) {
        warnings.clear();
        load({library, EXAMPLE_PLUGIN});
        EXPECT_EQ(handle.loaded_plugins().size(), 1) << reason;
        ASSERT_EQ(handle.skipped_plugins().size(), 1) << reason;
        EXPECT_THAT(handle.skipped_plugins()[0].reason, testing::HasSubstr(reason));
        EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr(reason)));
    };
    for (const auto& [fault, reason] : {std::pair{"version", "version 2"},
                                        {"null", "null"},
                                        {"function", "four functions"},
                                        {"start", "no licence"},
                                        {"name", "already an engine"}}) {
        const ScopedVariable named("PLUGIN_FAULT", fault);
        expect_skipped(FAULTY_PLUGIN, reason);
    }
    expect_skipped(path, "No such file");
    wavetile::test::write_text(path, "not a library");
    expect_skipped(path, "too short");
}

TEST_F(Plugins, TheirFailuresReachTheCaller) {
    load({FAULTY_PLUGIN});
    add_sum();
    need(graph.build(&handle, {HeuristicMode::A}));
    EXPECT_EQ(plan_of(graph).engine, "FAULTY_ENGINE");
    Trial trial(graph);
    EXPECT_TRUE(is_error(graph.execute(&handle, trial.pointers, nullptr), ErrorCode::INVALID_VALUE,
                         {"workspace of 64 bytes"}));
    EXPECT_TRUE(is_error(graph.execute(&handle, trial.pointers, trial.workspace(64)),
                         ErrorCode::GRAPH_EXECUTION_FAILED, {"FAULTY_ENGINE", "it never runs"}));

    graph.deselect_numeric_notes({NumericalNote::NONDETERMINISTIC});
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Plugins, APlanThatCannotBeBuiltGivesWayToTheNext) {
    const ScopedVariable named("PLUGIN_FAULT", "build");
    load({FAULTY_PLUGIN});
    add_sum();
    EXPECT_TRUE(builds_and_runs());
    EXPECT_THAT(std::exchange(warnings, {}),
                testing::ElementsAre(testing::HasSubstr("no compiler")));
}

}  // namespace
}  // namespace wavetile::graph::test
