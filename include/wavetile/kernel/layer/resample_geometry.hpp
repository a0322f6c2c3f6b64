// The windows of a pooling with any strides and padding. An ordinary C++ compiler can read this.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::detail {

struct ResampleAxis {
    /// In elements, of the tensor that is gathered from.
    Long source_stride = 0;
    int input = 1;
    int output = 1;
    int window = 1;
    int stride = 1;
    int pad_before = 0;
    int pad_after = 0;
};

struct ResampleGeometry {
    enum class Combination { largest, mean, mean_of_real };
    /// What a tap outside the image reads.
    enum class Padding { nothing, zero, edge };

    /// The input, or for the gradient the output's gradient.
    const void* source;
    /// For the gradient of the largest. It is laid out like `source`.
    const void* winners;
    Array<ResampleAxis, 3> axes;
    Combination combination;
    Padding padding;
};

}  // namespace wavetile::detail
