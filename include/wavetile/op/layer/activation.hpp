// Activations as layers of their own.
#pragma once

#include "wavetile/kernel/epilogue/activations.hpp"
#include "wavetile/op/layer/lower_elementwise.hpp"

namespace wavetile {

/// All of its tensors have `shape`. `y` may be `x`.
template <LayerNumber T, class Function, class Kernels = BuiltIn>
struct ActivationForward {
    using Tensors = InputAndOutput<T>;

    static Status run(const TensorShape& shape, const Tensors& tensors,
                      const Function& function = {}, Stream stream = nullptr) {
        WAVETILE_TRY(detail::validate_output(shape, "shape"));
        return detail::run_elementwise<Kernels, Inputs<T>, Outputs<T>>(
            function,
            {detail::reading("x", tensors.x, shape), detail::writing("y", tensors.y, shape)},
            stream);
    }
};

/// It calls `gradient_of(function, x, dy)`. `dx` may be `dy` or `x`.
template <LayerNumber T, class Function, class Kernels = BuiltIn>
struct ActivationBackward {
    struct Tensors {
        const T* x;
        const T* dy;
        T* dx;
    };

    static Status run(const TensorShape& shape, const Tensors& tensors,
                      const Function& function = {}, Stream stream = nullptr) {
        WAVETILE_TRY(detail::validate_output(shape, "shape"));
        return detail::run_elementwise<Kernels, Inputs<T, T>, Outputs<T>>(
            detail::GradientOf<Function>{function},
            {detail::reading("x", tensors.x, shape), detail::reading("dy", tensors.dy, shape),
             detail::writing("dx", tensors.dx, shape)},
            stream);
    }
};

}  // namespace wavetile
