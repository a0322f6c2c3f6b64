// Layouts. Dimensions are always in logical order, and only the strides say how a tensor lies.
#pragma once

#include <cstdint>
#include <vector>

namespace wavetile::graph {

using Sizes = std::vector<std::int64_t>;

// An order gives each axis its place in memory, with 0 the innermost. NHWC is {3, 0, 2, 1}.

Sizes row_major_order(std::size_t rank);
Sizes channels_last_order(std::size_t rank);

/// Axes of length 1 can make strides tie. The order is then channels last only if some spatial
/// stride is greater than the channels', and otherwise the later axis is the inner one.
Sizes order_of_strides(const Sizes& strides);

/// Row-major if `order` is empty. Empty if `order` does not give each axis a place of its own.
Sizes packed_strides(const Sizes& dims, const Sizes& order = {});

}  // namespace wavetile::graph
