// What makes a graph valid, and what is filled in on the way.
#pragma once

#include "wavetile/graph/node.hpp"
#include "wavetile/problem/tensor_shape.hpp"

namespace wavetile::graph::detail {

/// The name of one of a node's tensors.
using Slot = const std::string&;

inline constexpr std::size_t most_nodes = 4096;

/// Sorts the nodes, and fills in the types, dims and strides that are not set. If it fails, nothing
/// is filled in.
void validate_graph(Description& graph, const Conventions& conventions);

/// Checks a node whose inputs are complete, and gives its outputs the dims and strides they lack.
void infer_outputs(const Node& node, const Conventions& conventions);

void assign_uids(const Description& graph, const Conventions& conventions);

/// Of a tensor with as many strides as dims.
TensorShape shape_of(const TensorAttributes& tensor);

/// The axes of `x` on which a layer or RMS norm's scale is longer than 1.
AxisSet normalised_axes(const Node& node);

}  // namespace wavetile::graph::detail
