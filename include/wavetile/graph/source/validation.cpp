#include "wavetile/graph/source/validation.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <queue>
#include <set>

#include "wavetile/graph/source/element_types.hpp"
#include "wavetile/graph/source/failure.hpp"

namespace wavetile::graph {

namespace detail {

namespace {

/// So that the bytes of all of a graph's tensors can be added up in 64 bits.
constexpr Long most_elements = Long{1} << 44;

/// A number that was cast to an enumeration may be none of its values. It would be run as if it
/// were some other, and be serialised as a name that cannot be read back.
template <class... Enums>
void check_enumerators(const std::string& owner, Enums... values) {
    const auto check = [&](auto value) {
        const std::string_view names = enumerators_of(value);
        if (!listed_item(names, static_cast<int>(value)).empty()) return;
        fail(ErrorCode::INVALID_VALUE,
             (owner + " has " + name_of(value) + " in place of one of ").append(names));
    };
    (check(values), ...);
}

void check_tensor(const TensorAttributes& tensor) {
    const Sizes& dims = tensor.get_dim();
    const std::string label = label_of(tensor);
    const auto refuse = [&](const std::string& fault, ErrorCode code = ErrorCode::INVALID_VALUE) {
        fail(code, label + ' ' + fault);
    };
    check_enumerators(label, tensor.get_data_type());
    if (tensor.get_data_type() == DataType::NOT_SET) {
        refuse("has no data type, and the graph has no default", ErrorCode::ATTRIBUTE_NOT_SET);
    }
    if (dims.empty()) refuse("has no dims", ErrorCode::ATTRIBUTE_NOT_SET);
    if (dims.size() > max_tensor_rank) {
        refuse("has " + std::to_string(dims.size()) + " dims, but may have at most " +
                   std::to_string(max_tensor_rank),
               ErrorCode::GRAPH_NOT_SUPPORTED);
    }
    if (std::ranges::min(dims) < 1) {
        refuse("has dims " + text_of(dims) + ", but each must be at least 1");
    }
    if (tensor.get_stride().empty()) refuse("has no strides", ErrorCode::ATTRIBUTE_NOT_SET);
    if (tensor.get_stride().size() != dims.size()) {
        refuse("has dims " + text_of(dims) + ", but strides " + text_of(tensor.get_stride()));
    }
    const TensorShape shape = shape_of(tensor);
    if (const Status status = validate(shape, label.c_str()); !status) {
        fail(ErrorCode::INVALID_VALUE, status.message());
    }
    if (max(shape.size(), shape.span()) > most_elements) refuse("spans more than 2^44 elements");
    if (!is_power_of_two(tensor.get_alignment())) {
        refuse("has an alignment that is no power of two");
    }
    if (tensor.get_is_pass_by_value() && (shape.size() != 1 || tensor.get_is_virtual())) {
        refuse("is passed by value, so it must be a scalar and not virtual");
    }
}

void check_written(const TensorAttributes& tensor) {
    if (tensor.get_is_pass_by_value()) {
        fail(ErrorCode::INVALID_VALUE, label_of(tensor) + " is an output, but is passed by value");
    }
    const std::string label = label_of(tensor);
    if (const Status status = wavetile::detail::validate_output(shape_of(tensor), label.c_str());
        !status) {
        fail(ErrorCode::INVALID_VALUE, status.message());
    }
}

/// The node that writes each tensor.
using Writers = std::map<TensorPointer, int>;

Writers writers_of(const Description& graph) {
    Writers writers;
    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
        for (const auto& [slot, tensor] : graph.nodes[index].outputs) {
            const auto [known, is_new] = writers.emplace(tensor, index);
            if (is_new) continue;
            fail(ErrorCode::INVALID_VALUE, label_of(*tensor) + " is written by both " +
                                               label_of(graph.nodes[known->second]) + " and " +
                                               label_of(graph.nodes[index]));
        }
    }
    return writers;
}

/// `waiting` is not 0 for the nodes on a cycle, and for those after one.
[[noreturn]] void report_cycle(const Description& graph, const Writers& writers,
                               const std::vector<int>& waiting) {
    auto index = std::ranges::find_if(waiting, std::identity{}) - waiting.begin();
    TensorPointer link;
    // Going back for long enough ends on the cycle itself.
    for (std::size_t step = 0; step < graph.nodes.size(); ++step) {
        for (const auto& [slot, tensor] : graph.nodes[index].inputs) {
            if (writers.contains(tensor) && waiting[writers.at(tensor)] > 0) link = tensor;
        }
        index = writers.at(link);
    }
    fail(ErrorCode::INVALID_VALUE, "the graph has a cycle: " + label_of(graph.nodes[index]) +
                                       " depends on its own output, " + label_of(*link));
}

/// Nodes that are in order stay as they are.
void sort_nodes(Description& graph) {
    const Writers writers = writers_of(graph);
    std::vector<int> waiting(graph.nodes.size());
    std::vector<std::vector<int>> readers(graph.nodes.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
        for (const auto& [slot, tensor] : graph.nodes[index].inputs) {
            if (writers.contains(tensor)) {
                readers[writers.at(tensor)].push_back(index);
                ++waiting[index];
            } else if (tensor->get_is_virtual()) {
                fail(ErrorCode::INVALID_VALUE, label_of(graph.nodes[index]) + ": its " + slot +
                                                   ", " + label_of(*tensor) +
                                                   ", is virtual, but no node writes it");
            }
        }
        if (waiting[index] == 0) ready.push(index);
    }
    std::vector<Node> sorted;
    while (!ready.empty()) {
        const int index = ready.top();
        ready.pop();
        sorted.push_back(graph.nodes[index]);
        for (const int reader : readers[index]) {
            if (--waiting[reader] == 0) ready.push(reader);
        }
    }
    if (sorted.size() < graph.nodes.size()) report_cycle(graph, writers, waiting);
    graph.nodes = std::move(sorted);
}

void check_connected(const Description& graph) {
    std::vector<int> leaders(graph.nodes.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&](int index) {
        while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
        return index;
    };
    std::map<TensorPointer, int> first_users;
    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
        for (const Slots* slots : {&graph.nodes[index].inputs, &graph.nodes[index].outputs}) {
            for (const auto& [slot, tensor] : *slots) {
                const int other = leader_of(first_users.emplace(tensor, index).first->second);
                leaders[leader_of(index)] = other;
            }
        }
    }
    for (int index = 1; index < std::ssize(graph.nodes); ++index) {
        if (leader_of(index) == leader_of(0)) continue;
        fail(ErrorCode::INVALID_VALUE, "the graph is disconnected: no tensor joins " +
                                           label_of(graph.nodes[index]) + " to " +
                                           label_of(graph.nodes[0]));
    }
}

void check_uids(const Description& graph) {
    std::map<std::int64_t, TensorPointer> owners;
    for (const TensorPointer& tensor : graph.tensors()) {
        if (!tensor->has_uid()) continue;
        const auto [known, is_new] = owners.emplace(tensor->get_uid(), tensor);
        if (is_new) continue;
        fail(ErrorCode::INVALID_VALUE,
             label_of(*tensor) + " has the same uid as " + label_of(*known->second));
    }
}

void fill_types(const Description& graph, Node& node) {
    bool is_wide = false;
    for (const Slots* slots : {&node.inputs, &node.outputs}) {
        for (const auto& [slot, tensor] : *slots) {
            if (tensor->get_data_type() == DataType::NOT_SET) {
                const DataType intermediate = graph.intermediate_type == DataType::NOT_SET
                                                  ? DataType::FLOAT
                                                  : graph.intermediate_type;
                tensor->set_data_type(tensor->get_is_virtual() ? intermediate : graph.io_type);
            }
            is_wide |= needs_double(tensor->get_data_type()) && !tensor->get_is_pass_by_value();
        }
    }
    if (node.compute_type == DataType::NOT_SET) node.compute_type = graph.compute_type;
    if (node.compute_type == DataType::NOT_SET) {
        node.compute_type = is_wide ? DataType::DOUBLE : DataType::FLOAT;
    }
}

void validate_node(const Node& node, const Conventions& conventions) {
    const Parameters& given = node.parameters;
    check_enumerators("it", node.compute_type, given.convolution_mode, given.pointwise_mode,
                      given.reduction_mode, given.forward_phase, given.resample_mode,
                      given.padding_mode);
    for (const auto& [slot, tensor] : node.inputs) {
        concerning([&name = slot] { return "input " + name; },
                   [&input = *tensor] { check_tensor(input); });
    }
    infer_outputs(node, conventions);
    for (const auto& [slot, tensor] : node.outputs) {
        check_tensor(*tensor);
        check_written(*tensor);
    }
}

void complete_nodes(Description& graph, const Conventions& conventions) {
    bool has_output = false;
    for (Node& node : graph.nodes) {
        fill_types(graph, node);
        concerning([&] { return label_of(node); }, [&] { validate_node(node, conventions); });
        for (const auto& [slot, tensor] : node.outputs) has_output |= !tensor->get_is_virtual();
    }
    if (conventions.must_be_connected) check_connected(graph);
    if (!has_output) {
        fail(ErrorCode::INVALID_VALUE,
             "every output is virtual: call set_output(true) on one, such as " +
                 label_of(*graph.nodes.back().outputs.begin()->second));
    }
}

}  // namespace

TensorShape shape_of(const TensorAttributes& tensor) {
    TensorShape shape{.rank = static_cast<int>(tensor.get_dim().size())};
    for (int axis = 0; axis < shape.rank; ++axis) {
        shape.lengths[axis] = tensor.get_dim()[axis];
        shape.strides[axis] = tensor.get_stride()[axis];
    }
    return shape;
}

void validate_graph(Description& graph, const Conventions& conventions) {
    if (graph.nodes.empty() || graph.nodes.size() > most_nodes) {
        fail(ErrorCode::INVALID_VALUE, "the graph has " + std::to_string(graph.nodes.size()) +
                                           " nodes, but must have from 1 to " +
                                           std::to_string(most_nodes));
    }
    check_enumerators("the graph", graph.io_type, graph.intermediate_type, graph.compute_type);
    check_uids(graph);
    sort_nodes(graph);

    const std::vector<Node> nodes_before = graph.nodes;
    std::map<TensorPointer, TensorAttributes> tensors_before;
    for (const TensorPointer& tensor : graph.tensors()) tensors_before.emplace(tensor, *tensor);
    const Error error = attempt([&] { complete_nodes(graph, conventions); });
    if (error.is_good()) return;
    // The caller may mend the graph and try again. What was filled in for the faulty graph would
    // then pass for the caller's own settings.
    graph.nodes = nodes_before;
    for (const auto& [tensor, before] : tensors_before) *tensor = before;
    require(error);
}

void assign_uids(const Description& graph, const Conventions& conventions) {
    const std::vector<TensorPointer> tensors = graph.tensors();
    std::set<std::int64_t> taken;
    for (const TensorPointer& tensor : tensors) {
        if (tensor->has_uid()) taken.insert(tensor->get_uid());
    }
    std::int64_t next = conventions.first_uid;
    for (const TensorPointer& tensor : tensors) {
        while (taken.contains(next)) ++next;
        if (!tensor->has_uid()) tensor->set_uid(next++);
    }
}

}  // namespace detail

Error TensorAttributes::validate() const {
    return detail::reported([&] { detail::check_tensor(*this); });
}

}  // namespace wavetile::graph
