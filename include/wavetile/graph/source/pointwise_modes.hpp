// Each pointwise mode as the text of a C++ expression.
#pragma once

#include <string>

#include "wavetile/graph/node.hpp"

namespace wavetile::graph::detail {

/// Its operands are `a`, `b` and `c`, of the type `Real`. It may call what
/// `kernel/layer/pointwise_functions.hpp` has. For `GEN_INDEX`, `a` is the coordinate.
std::string formula_of(const Node& node);

/// The same bits, whatever the locale, and infinities and NaNs too.
std::string literal_of(float value);

}  // namespace wavetile::graph::detail
