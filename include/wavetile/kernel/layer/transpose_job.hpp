// The arguments of the transposing kernel, and what the host must know of its shape.
#pragma once

#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::detail {

inline constexpr int transpose_tile = 64;

/// Its `tensors` walk over matrices. The input is densest along rows, the output along columns.
struct TransposeJob {
    LayerJob tensors;
    /// Rows and then columns. The strides are in elements.
    Array<Long, 2> lengths;
    Array<Long, 2> input_strides;
    Array<Long, 2> output_strides;
    Array<FastDivisor, 2> tiles;
};

template <class Input, class Output>
struct TransposeKernel;

template <class Input>
inline constexpr int transpose_lds_bytes =
    transpose_tile * (transpose_tile + 1) * static_cast<int>(sizeof(SumOf<Input>));

}  // namespace wavetile::detail
