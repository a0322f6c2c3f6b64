// Each node by its definition, in `double`. It shares no code with the planner or the kernels.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "wavetile/graph.hpp"

namespace wavetile::graph::test {

/// Row-major, whatever the tensor's strides.
struct Dense {
    Sizes dims;
    std::vector<double> elements;

    explicit Dense(Sizes lengths = {}, double value = 0);

    /// The index may be one into a tensor that this is broadcast to.
    std::size_t place_of(const Sizes& index) const;
    double& operator[](const Sizes& index) { return elements[place_of(index)]; }
    double operator[](const Sizes& index) const { return elements[place_of(index)]; }
};

void for_each_index(const Sizes& dims, const std::function<void(const Sizes&)>& visit);

using DenseSlots = std::map<std::string, Dense>;

/// The node has been validated. It gives the outputs by their slots.
DenseSlots evaluate(const detail::Node& node, const DenseSlots& inputs);

}  // namespace wavetile::graph::test
