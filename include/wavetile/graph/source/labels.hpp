// How messages name the parts of a graph.
#pragma once

#include <string>

#include "wavetile/graph/node.hpp"

namespace wavetile::graph::detail {

inline std::string in_quotes(const std::string& name) { return '"' + name + '"'; }

inline std::string text_of(const Sizes& sizes) {
    std::string text = "[";
    for (const std::int64_t size : sizes) {
        text += (text.size() > 1 ? ", " : "") + std::to_string(size);
    }
    return text + ']';
}

/// Such as "HALF [2, 8]".
inline std::string form_of(DataType type, const Sizes& dims) {
    return name_of(type) + ' ' + text_of(dims);
}

inline std::string label_of(const Node& node) { return "node " + in_quotes(node.name); }

inline std::string label_of(const TensorAttributes& tensor) {
    std::string label = "tensor";
    if (!tensor.get_name().empty()) label += ' ' + in_quotes(tensor.get_name());
    if (tensor.has_uid()) label += " (uid " + std::to_string(tensor.get_uid()) + ')';
    return label == "tensor" ? "an unnamed tensor" : label;
}

inline std::string label_of(const Description& graph) {
    return "the graph that starts with " + label_of(graph.nodes[0]);
}

}  // namespace wavetile::graph::detail
