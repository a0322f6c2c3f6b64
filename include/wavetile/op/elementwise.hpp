// Elementwise operations: a function of the user's, copies, and the activations.
#pragma once

#include "wavetile/kernel/activations.hpp"
#include "wavetile/op/lower_elementwise.hpp"
#include "wavetile/problem/elementwise_problems.hpp"

namespace wavetile {

namespace detail {

struct Address {
    const void* data;
    int bytes;
};

/// `addresses` has the inputs and then the outputs.
WAVETILE_NOINLINE inline Result<BoundTensors> bind(const ElementwiseProblem& problem,
                                                   const Address* addresses, int inputs,
                                                   int outputs) {
    if (std::ssize(problem.inputs) != inputs || std::ssize(problem.outputs) != outputs) {
        return Status::invalid(
            "the problem has {} inputs and {} outputs, but the operation has {} and {}",
            static_cast<Long>(problem.inputs.size()), static_cast<Long>(problem.outputs.size()),
            inputs, outputs);
    }
    WAVETILE_TRY(validate(problem));
    BoundTensors tensors;
    for (int i = 0; i < inputs + outputs; ++i) {
        const bool is_output = i >= inputs;
        const int own = is_output ? i - inputs : i;
        tensors.add({.name = numbered_name(is_output, own),
                     .data = addresses[i].bytes > 0 ? addresses[i].data : nullptr,
                     .shape = is_output ? problem.outputs[own] : problem.inputs[own],
                     .bytes = addresses[i].bytes,
                     .is_written = is_output});
    }
    return tensors;
}

}  // namespace detail

/// `Function` takes an element of each input, widened to `float`, `double` or `int`. It returns the
/// output, or an `Array` or a `Tuple` of several. An output may be an input of the same shape.
template <class Function, class InputList, class OutputList, class Kernels = BuiltIn>
struct Elementwise;

template <class Function, class... In, Number... Out, class Kernels>
struct Elementwise<Function, Inputs<In...>, Outputs<Out...>, Kernels> {
    static_assert(sizeof...(Out) > 0 && sizeof...(In) + sizeof...(Out) <= max_elementwise_tensors,
                  "an elementwise operation has an output, and at most 12 tensors in all");

    struct Tensors {
        // NOLINTNEXTLINE(google-explicit-constructor): callers write a list in braces.
        Tensors(const In*... inputs, Out*... outputs)
            : addresses{{detail::Address{inputs, detail::stored_bytes<In>}...,
                         detail::Address{outputs, detail::stored_bytes<Out>}...}} {}
        Array<detail::Address, sizeof...(In) + sizeof...(Out)> addresses;
    };

    static Status run(const ElementwiseProblem& problem, const Tensors& tensors,
                      const Function& function = {}, Stream stream = nullptr) {
        const auto bound =
            detail::bind(problem, tensors.addresses.begin(), sizeof...(In), sizeof...(Out));
        if (!bound) return bound.status();
        return detail::run_elementwise<Kernels, Inputs<In...>, Outputs<Out...>>(function, *bound,
                                                                                stream);
    }
};

template <class Input, class Output = Input>
struct InputAndOutput {
    const Input* x;
    Output* y;
};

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
