// Turns a copy between tensors whose densest axes differ into a launch.
#pragma once

#include "wavetile/kernel/layer/transpose_job.hpp"
#include "wavetile/op/layer/joint_axes.hpp"

namespace wavetile::detail {

/// The axis along which the first of two tensors is dense and the second is not, if both that one
/// and the innermost are long enough to be worth turning a tile in LDS. Otherwise 0.
inline int axis_to_transpose(const JointAxes& axes) {
    constexpr Long shortest = transpose_tile / 8;
    if (axes[0].length < shortest || axes[0].strides[0] <= 1) return 0;
    for (int axis = 1; axis < axes.rank(); ++axis) {
        if (axes[axis].strides[0] == 1 && axes[axis].length >= shortest) return axis;
    }
    return 0;
}

WAVETILE_NOINLINE inline Status launch_transpose(const JointAxes& axes, int dense_axis,
                                                 const Result<KernelEntry>& kernel, Stream stream) {
    TransposeJob job{};
    job.tensors = axes.sliced(0, 0, 1).sliced(dense_axis, 0, 1).job(1, {});
    Long blocks = job.tensors.walks[kept_side].count;
    for (int side = 0; side < 2; ++side) {
        const JointAxes::Axis& axis = axes[side == 0 ? 0 : dense_axis];
        const Long tiles = ceil_div<Long>(axis.length, transpose_tile);
        job.lengths[side] = axis.length;
        job.input_strides[side] = axis.strides[0];
        job.output_strides[side] = axis.strides[1];
        job.tiles[side] = FastDivisor::of(static_cast<int>(min(tiles, Long{int_max})));
        blocks *= tiles;
    }
    return blocks == 0 ? Status{} : launch_layer(kernel, &job, blocks, stream);
}

}  // namespace wavetile::detail
