// The ways to reduce many numbers to one.
#pragma once

namespace wavetile {

/// A NaN among the elements makes each of these NaN.
enum class Reduction {
    sum,
    mean,
    product,
    product_of_nonzeros,
    min,
    max,
    absolute_max,
    norm1,
    norm2,
};

}  // namespace wavetile
