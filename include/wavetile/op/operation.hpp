// What all operations share: their types, and `run`.
#pragma once

#include "wavetile/op/binding.hpp"
#include "wavetile/op/check_pointers.hpp"
#include "wavetile/op/instance/kernel_table.hpp"
#include "wavetile/op/run_unplanned.hpp"
#include "wavetile/op/types.hpp"

namespace wavetile::detail {

/// An operation's first template argument is one element type, or `Types`. Alone, 8-bit inputs give
/// the type that they are usually multiplied into.
template <class T>
struct TypesOf : Types<f16, f16> {
    static_assert(Number<T>,
                  "an operation's first argument must be one of wavetile's number types, "
                  "such as wavetile::f16, or wavetile::Types<Input, Output>");
};
template <Number T>
struct TypesOf<T>
    : Types<T, Conditional<OneOf<T, i8>, i32,
                           Conditional<number_facts<T>.bytes == 1, f16, StorageOf<T>>>> {};
template <class Input, class Output>
struct TypesOf<Types<Input, Output>> : Types<Input, StorageOf<Output>> {};

template <class ElementTypes, class Functor>
using ExtrasOf = Extras<Functor, SumOf<typename TypesOf<ElementTypes>::Input>,
                        typename TypesOf<ElementTypes>::Output>;

/// Everything that decides an operation's kernels. `Kind::traits()` gives its `OperationTraits`.
template <Number InputType, class ExtrasType, Tiling wanted, class KindType>
struct Recipe {
    using Input = InputType;
    using Extras = ExtrasType;
    static constexpr Tiling tiling = wanted;
    static constexpr OperationTraits operation = KindType::traits();
    static constexpr OperationTraits as_written =
        operation.with_output_repacked(tiling.repacks_output);
    static constexpr bool is_swapped = as_written.is_swapped(tiling.swap_operands);
    static constexpr OperationTraits traits = as_written.swapped(is_swapped);

    using Kind = KindType;
};

template <class Recipe, class Described>
WAVETILE_NOINLINE Status run(const Described& described, const auto& tensors, Stream stream) {
    const auto device = backend::current_device();
    if (!device) return device.status();
    const auto kernels = KernelTable<Recipe>::for_device(*device);
    if (!kernels) return kernels.status();
    using Extras = typename Recipe::Extras;
    const auto binding = binding_of<Extras>(described, tensors);
    Call call = call_with<Extras>(described, Recipe::is_swapped);
    bind(call, binding);
    WAVETILE_TRY(check_pointers(call, *kernels->first));
    if constexpr (Recipe::tiling.m == 0 && Recipe::tiling.n == 0) {
        const bool takes_everything = (kernels->end() - 1)->instance.a.is_far;
        if (!takes_everything) WAVETILE_TRY(check_fit(*(kernels->end() - 1), call));
        return run_cheapest(*kernels, call, *device, stream);
    } else {
        return run_whole(*kernels->first, call, *device, stream);
    }
}

}  // namespace wavetile::detail
