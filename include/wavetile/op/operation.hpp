// What all operations share: their types, and `run`.
#pragma once

#include "wavetile/op/kernel_table.hpp"
#include "wavetile/op/run_direct.hpp"
#include "wavetile/op/types.hpp"

namespace wavetile::detail {

/// An operation's first template argument is one element type, or `Types`. Alone, 8-bit inputs give
/// the type that they are usually multiplied into.
template <class T>
struct TypesOf : Types<T, Conditional<OneOf<T, i8>, i32,
                                      Conditional<number_facts<T>.bytes == 1, f16, StorageOf<T>>>> {
};
template <class Input, class Output>
struct TypesOf<Types<Input, Output>> : Types<Input, StorageOf<Output>> {};

template <class ElementTypes, class Functor>
using ExtrasOf = Extras<Functor, SumOf<typename TypesOf<ElementTypes>::Input>,
                        typename TypesOf<ElementTypes>::Output>;

/// The pointers and the epilogue of one run, in the operation's order.
template <class Extras>
struct Binding {
    Array<const void*, 3> pointers;
    Array<InputSource, max_epilogue_inputs> inputs;
    Extras extras;
};

/// Everything that decides an operation's kernels. `Kind::traits()` gives its `OperationTraits`.
template <Number InputType, class ExtrasType, Tiling wanted, class KindType>
struct Recipe {
    using Input = InputType;
    using Extras = ExtrasType;
    static constexpr Tiling tiling = wanted;
    static constexpr OperationTraits operation = KindType::traits();
    static constexpr bool is_swapped =
        (operation.output_order == MatrixOrder::column_major) != tiling.swap_operands;
    static constexpr OperationTraits traits = operation.swapped(is_swapped);

    using Kind = KindType;

    static Binding<Extras> binding(const Array<const void*, 3>& pointers,
                                   const EpilogueInputs<typename Extras::Inputs>& inputs,
                                   const Extras& extras) {
        Binding<Extras> binding{pointers, inputs.sources, extras};
        for (int i = 0; i < Extras::Inputs::count; ++i) {
            if (ignores_input(extras.functor, i)) {
                binding.inputs[i] = InputSource{.element_bytes = 1, .is_absent = true};
            }
        }
        return binding;
    }

    /// Views that do not fold go to the kernel among its extras.
    template <class Described>
    static Binding<Extras> binding([[maybe_unused]] const Described& described,
                                   const auto& tensors) {
        if constexpr (requires { described.template extras<Extras>(tensors.epilogue); }) {
            return binding(tensors.pointers(), tensors.inputs,
                           described.template extras<Extras>(tensors.epilogue));
        } else {
            return binding(tensors.pointers(), tensors.inputs,
                           {.companions = {}, .functor = tensors.epilogue});
        }
    }
};

/// `Described` is a `Contraction` with `tensors()` and `names`.
template <class Recipe, class Described>
Call call_of(const Described& described) {
    using Extras = typename Recipe::Extras;
    return {.contraction = &described,
            .tensors = described.tensors(),
            .names = described.names,
            .is_swapped = Recipe::is_swapped,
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
}

template <class Recipe, class Described>
WAVETILE_NOINLINE Status run(const Described& described, const auto& tensors, Stream stream) {
    const auto device = backend::current_device();
    if (!device) return device.status();
    const auto kernels = KernelTable<Recipe>::for_device(*device);
    if (!kernels) return kernels.status();
    const auto binding = Recipe::binding(described, tensors);
    Call call = call_of<Recipe>(described);
    bind(call, binding);
    WAVETILE_TRY(check_pointers(call, *kernels->first));
    if constexpr (Recipe::tiling.m == 0 && Recipe::tiling.n == 0) {
        const bool takes_everything = (kernels->end() - 1)->instance.a.is_far;
        if (!takes_everything) WAVETILE_TRY(check_fit(*(kernels->end() - 1), call));
        return run_cheapest(*kernels, call, *device, stream);
    } else {
        WAVETILE_TRY(check_fit(*kernels->first, call));
        return run_whole(*kernels->first, call, *device, stream);
    }
}

}  // namespace wavetile::detail
