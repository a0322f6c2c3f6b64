// What the environment does to the log.
#include "graph/harness.hpp"
#include "wavetile/runtime/warning.hpp"

namespace wavetile::graph::test {
namespace {

using Log = GraphTest;

TEST_F(Log, TheEnvironmentSendsTheLogToAFile) {
    set_log_handler({});
    const wavetile::test::ScopedVariable level("HIPDNN_LOG_LEVEL", "error");
    const wavetile::test::ScopedVariable file("HIPDNN_LOG_FILE", path.c_str());
    detail::log_message(LogLevel::warning, "too mild");
    EXPECT_TRUE(graph.validate().is_bad());
    EXPECT_EQ(wavetile::test::read_text(path),
              "wavetile: error: the graph has 0 nodes, but must have from 1 to 4096\n");
}

TEST_F(Log, AnUnknownLevelStillShowsWarnings) {
    set_log_handler({});
    std::vector<std::string> shown;
    set_warning_handler([&](const std::string& warning) { shown.push_back(warning); });
    const wavetile::test::ScopedVariable level("WAVETILE_GRAPH_LOG_LEVEL", "loud");
    detail::log_message(LogLevel::warning, "look out");
    set_warning_handler({});
    EXPECT_THAT(shown, testing::ElementsAre("look out"));
}

}  // namespace
}  // namespace wavetile::graph::test
