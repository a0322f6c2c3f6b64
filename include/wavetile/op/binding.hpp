// From a run's typed arguments to a `Call`.
#pragma once

#include "wavetile/kernel/arguments.hpp"
#include "wavetile/op/contraction.hpp"

namespace wavetile::detail {

/// The pointers and the epilogue of one run, in the operation's order.
template <class Extras>
struct Binding {
    Array<const void*, 3> pointers;
    Array<InputSource, max_epilogue_inputs> inputs{};
    Extras extras{};

    static Binding of(const Array<const void*, 3>& pointers,
                      const Array<InputSource, max_epilogue_inputs>& inputs, const Extras& extras) {
        Binding binding{pointers, inputs, extras};
        for (int i = 0; i < Extras::Inputs::count; ++i) {
            if (ignores_input(extras.functor, i)) {
                binding.inputs[i] = InputSource{.element_bytes = 1, .is_absent = true};
            }
        }
        return binding;
    }
};

/// Views that do not fold go to the kernel among its extras.
template <class Extras, class Described>
Binding<Extras> binding_of([[maybe_unused]] const Described& described, const auto& tensors) {
    if constexpr (requires { described.template extras<Extras>(tensors.epilogue); }) {
        return Binding<Extras>::of(tensors.pointers(), tensors.inputs.sources,
                                   described.template extras<Extras>(tensors.epilogue));
    } else {
        return Binding<Extras>::of(tensors.pointers(), tensors.inputs.sources,
                                   {.companions = {}, .functor = tensors.epilogue});
    }
}

/// `Described` is a `Contraction` with `tensors()` and `names`.
template <class Extras, class Described>
Call call_with(const Described& described, bool is_swapped) {
    return {.contraction = &described,
            .tensors = described.tensors(),
            .names = described.names,
            .is_swapped = is_swapped,
            .input_count = Extras::Inputs::count,
            .wants_where = Extras::wants_where,
            .output_folds = OneOf<typename Extras::OutputView, Affine>,
            .extras_bytes = sizeof(Extras)};
}

template <class Extras>
void bind(Call& call, const Binding<Extras>& binding) {
    for (int role = 0; role < 3; ++role) call.tensors[role].data = binding.pointers[role];
    call.inputs = binding.inputs;
    call.extras = &binding.extras;
    call.state = &binding.extras.functor;
    call.state_bytes = has_state<typename Extras::Functor> ? sizeof(binding.extras.functor) : 0;
}

}  // namespace wavetile::detail
