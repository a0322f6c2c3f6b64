// Turns elementwise work into launches.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/op/layer/joint_axes.hpp"
#include "wavetile/op/layer/space_slots.hpp"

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
