// The problems that the layers are tested on. Between them they reach every variant of each kernel.
#pragma once

#include <string>
#include <vector>

#include "support/random.hpp"
#include "wavetile/problem/group_problems.hpp"
#include "wavetile/problem/window_problems.hpp"

namespace wavetile::test {

/// The same lengths, with the axes in any order in memory, and now and then with gaps.
TensorShape random_layout(Random& random, TensorShape shape);
TensorShape random_shape(Random& random);

/// For the layers that work on groups of elements: reductions, softmax and layer norm. A group
/// is the elements that differ only along `axes`.
struct GroupCase {
    std::string name;
    TensorShape shape;
    AxisSet axes;
    bool has_workspace = true;
    /// Of the first input, in elements.
    int shift = 0;
    TensorShape::Dimensions output_strides{};
};

std::vector<GroupCase> group_cases();
std::vector<BatchNormProblem> batch_norm_cases();
std::vector<PoolProblem<2>> pool_cases();
std::vector<LrnProblem> lrn_cases();

}  // namespace wavetile::test
