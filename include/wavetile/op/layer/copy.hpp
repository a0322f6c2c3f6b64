// Copies from one shape and type to another.
#pragma once

#include "wavetile/op/layer/lower_elementwise.hpp"
#include "wavetile/op/layer/lower_transpose.hpp"
#include "wavetile/problem/elementwise_problems.hpp"

namespace wavetile {

/// Copies, permutes, broadcasts and converts. The tensors must not overlap.
template <Number Input, Number Output = Input, class Kernels = BuiltIn>
struct Copy {
    using Tensors = InputAndOutput<Input, Output>;

    static Status run(const CopyProblem& problem, const Tensors& tensors, Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        const detail::BoundTensors bound{detail::reading("x", tensors.x, problem.input),
                                         detail::writing("y", tensors.y, problem.output)};
        const detail::JointAxes axes(bound, problem.output, {});
        const int dense_axis = detail::axis_to_transpose(axes);
        if (dense_axis == 0) {
            return detail::run_elementwise<Kernels, Inputs<Input>, Outputs<Output>>(Identity{},
                                                                                    bound, stream);
        }
        WAVETILE_TRY(bound.check_pointers());
        return detail::launch_transpose(
            axes, dense_axis,
            Kernels::template entry<detail::TransposeKernel<Input, Output>, detail::layer_threads,
                                    detail::transpose_lds_bytes<Input>>(),
            stream);
    }
};

}  // namespace wavetile
