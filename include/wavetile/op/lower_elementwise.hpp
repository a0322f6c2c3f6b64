// Turns elementwise work and copies into launches.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/op/joint_axes.hpp"
#include "wavetile/op/space_slots.hpp"

namespace wavetile::detail {

/// Gives the kernel for runs of the tensors' `ElementSizes::width`, or for single elements.
using ElementwiseKernels = FunctionRef<Result<KernelEntry>(bool is_wide)>;

/// The tensors are the inputs and then the outputs. Their shapes are valid.
WAVETILE_NOINLINE inline Status launch_elementwise(const BoundTensors& tensors,
                                                   const FunctorWords& functor,
                                                   ElementwiseKernels kernels, Stream stream) {
    WAVETILE_TRY(backend::current_device().status());
    WAVETILE_TRY(tensors.check_pointers());
    ElementSizes inputs;
    ElementSizes all;
    int first_output = 0;
    for (int i = 0; i < tensors.count; ++i) {
        all.add(tensors[i].bytes);
        if (tensors[i].is_written) continue;
        inputs.add(tensors[i].bytes);
        first_output = i + 1;
    }
    const auto launch = [&](const JointAxes& part, int width) -> Status {
        if (part.size(kept_side) == 0) return {};
        LayerJob job = part.job(width, functor);
        space_slots(
            job, kept_side,
            spacing_of(job.walks[kept_side], elementwise_slots(inputs, width), layer_threads));
        return launch_layer(kernels(width > 1), &job,
                            ceil_div<Long>(job.spacing.starts, layer_threads), stream);
    };

    const JointAxes axes(tensors, tensors[first_output].shape, {});
    const int width = all.width();
    const Long length = axes[0].length;
    const Long body = axes.has_aligned_runs(width, tensors.count) ? length / width * width : 0;
    WAVETILE_TRY(launch(axes.sliced(0, 0, body), width));
    return launch(axes.sliced(0, body, length - body), 1);
}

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

template <class Kernels, class InputList, class OutputList, class Function>
Status run_elementwise(const Function& function, const BoundTensors& tensors, Stream stream) {
    const auto kernels = [](bool is_wide) {
        constexpr int width = sizes_of(InputList{}, sizes_of(OutputList{})).width();
        using Wide = ElementwiseKernel<Function, InputList, OutputList, width>;
        using Narrow = ElementwiseKernel<Function, InputList, OutputList, 1>;
        return is_wide ? plain_entry<Kernels, Wide>() : plain_entry<Kernels, Narrow>();
    };
    return launch_elementwise(tensors, words_of(function), kernels, stream);
}

}  // namespace wavetile::detail
