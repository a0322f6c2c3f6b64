#include "graph/harness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "support/random.hpp"

namespace wavetile::graph::test {

namespace {

constexpr unsigned char poison = 0xFF;
constexpr std::size_t guard_bytes = 256;

std::size_t byte_offset(const TensorAttributes& tensor, const Sizes& index) {
    return std::inner_product(index.begin(), index.end(), tensor.get_stride().begin(),
                              std::int64_t{0}) *
           element_bytes(tensor.get_data_type());
}

double rounded_to(DataType type, double value) {
    double element = 0;
    store_element(type, &element, value);
    return load_element(type, &element);
}

double largest_finite(const Dense& tensor) {
    double largest = 0;
    for (const double value : tensor.elements) {
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
    return largest;
}

Dense random_values(const TensorAttributes& tensor, wavetile::test::Random& random) {
    Dense values(tensor.get_dim(), tensor.get_value().value_or(0));
    if (tensor.get_value()) return values;
    const DataType type = tensor.get_data_type();
    const double unit = rounded_to(type, 0.25) == 0.25 ? 0.25 : 1;
    for (double& value : values.elements) {
        const auto steps = random.between(tensor.get_name().starts_with("positive") ? 1 : -8, 8);
        value = tensor.get_name().starts_with("index")
                    ? static_cast<double>(steps & 3)
                    : rounded_to(type, unit * static_cast<double>(steps));
    }
    return values;
}

}  // namespace

testing::AssertionResult is_good(const Error& error) {
    return error.is_good() ? testing::AssertionSuccess() : testing::AssertionFailure() << error;
}

testing::AssertionResult is_error(const Error& error, ErrorCode code,
                                  const std::vector<std::string>& words) {
    const auto is_there = [&](const std::string& word) {
        return error.err_msg.find(word) != std::string::npos;
    };
    if (error == code && std::ranges::all_of(words, is_there)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error;
}

void need(const Error& error) {
    if (error.is_bad()) throw std::runtime_error(error.get_message());
}

TensorPointer input(const std::string& name, const Sizes& dims, DataType type, Layout layout) {
    const Sizes order =
        layout == Layout::channels_last ? channels_last_order(dims.size()) : Sizes{};
    return Graph::tensor(
        TensorAttributes().set_name(name).set_dim(dims).set_data_type(type).set_stride(
            packed_strides(dims, order)));
}

TensorPointer output(const TensorPointer& tensor, DataType type) {
    tensor->set_output(true).set_data_type(type);
    return tensor;
}

ResidualBlock::ResidualBlock(Graph& graph, std::int64_t channels)
    : x(input("x", {2, channels, 6, 5}, DataType::HALF)),
      w(input("w", {16, channels, 3, 3}, DataType::HALF)),
      bias(input("b", {1, 16, 1, 1}, DataType::HALF)),
      z(input("z", {2, 16, 6, 5}, DataType::HALF)) {
    y = graph.conv_fprop(x, w, padded_by(1).set_name("conv"));
    y = graph.pointwise(y, bias, mode(PointwiseMode::ADD).set_name("bias"));
    y = graph.pointwise(y, z, mode(PointwiseMode::ADD).set_name("residual"));
    y = output(graph.pointwise(y, mode(PointwiseMode::RELU_FWD).set_name("relu")), DataType::HALF);
}

PlanSummary plan_of(const Graph& graph) {
    PlanSummary plan;
    need(graph.describe_plan(plan));
    return plan;
}

PlanSummary first_plan_of(Graph& graph, HeuristicMode heuristic) {
    Handle handle;
    need(graph.build_operation_graph(&handle));
    need(graph.create_execution_plans({heuristic}));
    PlanSummary plan;
    need(graph.describe_plan_at_index(0, plan));
    return plan;
}

Trial::Trial(const Graph& graph, std::uint64_t seed) : graph_(graph) {
    wavetile::test::Random random(seed);
    std::set<TensorPointer> seen;
    for (const detail::Node& node : graph.description().nodes) {
        for (const auto& [slot, tensor] : node.inputs) {
            if (!seen.insert(tensor).second) continue;
            fill(*tensor, &(inputs_[tensor] = random_values(*tensor, random)));
        }
        for (const auto& [slot, tensor] : node.outputs) {
            seen.insert(tensor);
            fill(*tensor, nullptr);
        }
    }
}

void Trial::fill(const TensorAttributes& tensor, const Dense* values) {
    if (tensor.get_is_virtual() || tensor.get_value()) return;
    Sizes last = tensor.get_dim();
    for (std::int64_t& length : last) --length;
    Buffer& buffer = buffers_[tensor.get_uid()];
    // An input is no better aligned than it says.
    const std::int64_t shift = values != nullptr ? tensor.get_alignment() % 16 : 0;
    buffer.host.assign(shift + byte_offset(tensor, last) + guard_bytes, poison);
    if (values != nullptr) {
        for_each_index(tensor.get_dim(), [&](const Sizes& index) {
            store_element(tensor.get_data_type(), &buffer.host[shift + byte_offset(tensor, index)],
                          (*values)[index]);
        });
    }
    need(buffer.device.allocate(buffer.host.size()));
    need(buffer.device.upload(buffer.host.data()));
    void* const start = tensor.get_is_pass_by_value() ? buffer.host.data() : buffer.device.data();
    pointers[tensor.get_uid()] = static_cast<char*>(start) + shift;
}

void* Trial::workspace(std::int64_t bytes) {
    workspace_.host.assign(bytes + guard_bytes, poison);
    need(workspace_.device.allocate(workspace_.host.size()));
    need(workspace_.device.upload(workspace_.host.data()));
    return bytes == 0 ? nullptr : workspace_.device.data();
}

testing::AssertionResult Trial::runs(Handle& handle) {
    const Error error =
        graph_.execute(&handle, pointers, workspace(plan_of(graph_).workspace_bytes));
    if (error.is_bad()) return is_good(error);
    return matches_host() << '\n' << plan_of(graph_).to_text();
}

/// `expected` becomes what the device stored, since that is what later nodes have read.
testing::AssertionResult Trial::check_output(const TensorAttributes& tensor, Dense& expected,
                                             double magnitude) {
    Buffer& buffer = buffers_.at(tensor.get_uid());
    need(buffer.device.download(buffer.host.data()));
    const DataType type = tensor.get_data_type();
    testing::AssertionResult result = testing::AssertionSuccess();
    for_each_index(tensor.get_dim(), [&](const Sizes& index) {
        unsigned char* const element = &buffer.host[byte_offset(tensor, index)];
        const double wanted = expected[index], actual = load_element(type, element);
        // About 80 roundings of `float`, at the size of the largest number on the way.
        const bool is_exact = !std::isfinite(wanted) || type == DataType::BOOLEAN;
        const double error = is_exact ? 0 : 1e-5 * (magnitude + std::abs(wanted));
        const bool is_right = std::isnan(wanted) ? std::isnan(actual)
                                                 : rounded_to(type, wanted - error) <= actual &&
                                                       actual <= rounded_to(type, wanted + error);
        if (!is_right && result) {
            result = testing::AssertionFailure()
                     << tensor.get_name() << " has " << actual << " at "
                     << testing::PrintToString(index) << ", not " << wanted;
        }
        expected[index] = actual;
        std::fill_n(element, element_bytes(type), poison);
    });
    if (std::ranges::min(buffer.host) == poison) return result;
    return testing::AssertionFailure() << "a gap of " << tensor.get_name() << " was written";
}

testing::AssertionResult Trial::matches_host() {
    need(workspace_.device.download(workspace_.host.data()));
    if (*std::min_element(workspace_.host.end() - guard_bytes, workspace_.host.end()) != poison) {
        return testing::AssertionFailure() << "memory after the workspace was written";
    }
    std::map<TensorPointer, Dense> known = inputs_;
    std::map<TensorPointer, double> magnitudes;
    for (const detail::Node& node : graph_.description().nodes) {
        DenseSlots operands;
        double magnitude = 0;
        for (const auto& [slot, tensor] : node.inputs) {
            operands[slot] = known.at(tensor);
            magnitude = std::max({magnitude, magnitudes[tensor], largest_finite(operands[slot])});
        }
        for (auto& [slot, values] : evaluate(node, operands)) {
            const TensorPointer tensor = node.outputs.at(slot);
            // A sum's error goes by its terms, and the largest sum stands for those.
            const bool has_sums = node.kind != detail::NodeKind::Pointwise;
            magnitudes[tensor] = std::max(magnitude, has_sums ? largest_finite(values) : 0);
            if (tensor->get_is_virtual()) {
                for (double& value : values.elements) {
                    value = rounded_to(tensor->get_data_type(), value);
                }
            } else if (auto result = check_output(*tensor, values, magnitudes[tensor]); !result) {
                return result;
            }
            known[tensor] = std::move(values);
        }
    }
    return testing::AssertionSuccess();
}

void GraphTest::SetUp() {
    WithOwnResults::SetUp();
    set_log_handler([this](LogLevel level, const std::string& message) {
        if (level == LogLevel::warning) warnings.push_back(message);
    });
}

void GraphTest::TearDown() {
    set_log_handler({});
    // A plan that does not compile is passed over with a warning, which would hide the fault.
    EXPECT_THAT(warnings, testing::Each(testing::Not(testing::HasSubstr("cannot be built"))));
    WithOwnResults::TearDown();
}

testing::AssertionResult GraphTest::builds_and_runs() {
    const Error error = graph.build(&handle);
    return error.is_good() ? Trial(graph).runs(handle) : is_good(error);
}

}  // namespace wavetile::graph::test
