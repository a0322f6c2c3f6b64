// A function of the user's, applied to the elements of broadcast tensors.
#pragma once

#include "wavetile/op/layer/lower_elementwise.hpp"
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

}  // namespace wavetile
