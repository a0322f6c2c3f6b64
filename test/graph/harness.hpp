// Making graphs briefly, running them, and holding their outputs to the host's evaluation.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "graph/host_evaluation.hpp"
#include "support/own_results.hpp"

namespace wavetile::graph::test {

testing::AssertionResult is_good(const Error& error);
/// The error has this code, and its message has each of the words.
testing::AssertionResult is_error(const Error& error, ErrorCode code,
                                  const std::vector<std::string>& words);
/// For what a test needs but is not about. GoogleTest reports the exception as a failure.
void need(const Error& error);

enum class Layout { row_major, channels_last };

TensorPointer input(const std::string& name, const Sizes& dims, DataType type = DataType::FLOAT,
                    Layout layout = Layout::channels_last);
TensorPointer output(const TensorPointer& tensor, DataType type = DataType::FLOAT);

inline PointwiseAttributes mode(PointwiseMode chosen) {
    return PointwiseAttributes().set_mode(chosen);
}

/// With stride and dilation 1 on two axes.
template <class Attributes = ConvFpropAttributes>
Attributes padded_by(std::int64_t padding) {
    return Attributes().set_padding({padding, padding}).set_stride({1, 1}).set_dilation({1, 1});
}

/// `y = relu(conv(x, w) + bias + z)`, with nodes named "conv", "bias", "residual" and "relu".
struct ResidualBlock {
    explicit ResidualBlock(Graph& graph, std::int64_t channels = 8);

    TensorPointer x, w, bias, z, y;
};

PlanSummary plan_of(const Graph& graph);
/// The best plan, which is not built.
PlanSummary first_plan_of(Graph& graph, HeuristicMode heuristic = HeuristicMode::A);

/// Memory for a graph that has its uids. Inputs get multiples of a quarter from -2 to 2, or whole
/// numbers if their type is an integer's; those named "positive..." get no less than a quarter, and
/// those named "index..." are from 0 to 3. All else starts as NaN.
class Trial {
public:
    explicit Trial(const Graph& graph, std::uint64_t seed = 1);

    VariantPack::ByUid pointers;

    void* workspace(std::int64_t bytes);
    /// Executes the graph, and then `matches_host`.
    testing::AssertionResult runs(Handle& handle);
    /// Every output is right, and nothing is written in its gaps or after the workspace.
    testing::AssertionResult matches_host();

private:
    struct Buffer {
        DeviceMemory device;
        std::vector<unsigned char> host;
    };

    void fill(const TensorAttributes& tensor, const Dense* values);
    testing::AssertionResult check_output(const TensorAttributes& tensor, Dense& expected,
                                          double magnitude);

    const Graph& graph_;
    std::map<TensorPointer, Dense> inputs_;
    std::map<std::int64_t, Buffer> buffers_;
    Buffer workspace_;
};

class GraphTest : public wavetile::test::WithOwnResults {
protected:
    void SetUp() override;
    void TearDown() override;

    testing::AssertionResult builds_and_runs();

    Handle handle;
    Graph graph;
    std::vector<std::string> warnings;
};

}  // namespace wavetile::graph::test
