// `run` and `plan`, written once for every operation.
#pragma once

#include "wavetile/kernel/add_parts.hpp"
#include "wavetile/kernel/repack.hpp"
#include "wavetile/op/describe.hpp"
#include "wavetile/op/kernel_table.hpp"

namespace wavetile {

namespace detail {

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

/// Everything that decides an operation's kernels.
template <Number InputType, class ExtrasType, Tiling wanted, OperationTraits operation>
struct Recipe {
    using Input = InputType;
    using Extras = ExtrasType;
    static constexpr Tiling tiling = wanted;
    static constexpr bool is_swapped =
        (operation.output_order == MatrixOrder::column_major) != tiling.swap_operands;
    static constexpr OperationTraits traits = operation.swapped(is_swapped);

    static Binding<Extras> binding(const auto& tensors) {
        return {tensors.pointers(),
                tensors.inputs.sources,
                {.companions = {}, .functor = tensors.epilogue}};
    }
};

/// `Described` is a `Contraction` with `tensors()` and `names`.
template <class Recipe, class Described>
Call call_of(const Described& described) {
    using Extras = typename Recipe::Extras;
    return {.contraction = &described,
            .tensors = described.tensors(),
            .names = Described::names,
            .is_swapped = Recipe::is_swapped,
            .input_count = Extras::Inputs::count,
            .wants_where = Extras::wants_where,
            .extras_bytes = sizeof(Extras)};
}

template <class Extras>
void bind(Call& call, const Binding<Extras>& binding) {
    for (int role = 0; role < 3; ++role) call.tensors[role].data = binding.pointers[role];
    call.inputs = binding.inputs;
    call.extras = &binding.extras;
}

template <class Recipe, class Described>
Status run(const Described& described, const Binding<typename Recipe::Extras>& binding,
           Stream stream) {
    const auto device = backend::current_device();
    if (!device) return device.status();
    const auto kernels = KernelTable<Recipe>::for_device(*device);
    if (!kernels) return kernels.status();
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

template <class Recipe>
constexpr HelperKernels helpers_of() {
    HelperKernels helpers{.add_parts = entry_of<AddParts<typename Recipe::Extras>>(), .repack = {}};
    if constexpr (KernelTable<Recipe>::uses_tma()) {
        using Bits = UnsignedOfSize<number_facts<typename Recipe::Input>.bytes>;
        helpers.repack = {entry_of<Repack<Bits, MatrixOrder::row_major, 32>>(),
                          entry_of<Repack<Bits, MatrixOrder::column_major, 32>>()};
    }
    return helpers;
}

/// All of a plan that does not depend on the operation's type.
struct PlanState {
    Device device;
    KernelList kernels;
    HelperKernels helpers;
    Strategy strategy;

    /// The call as the planner saw it: with pointers that have only the promised alignment.
    Call as_planned(Call call) const {
        const Long address = strategy.options.alignment;
        for (StridedTensor& tensor : call.tensors) {
            tensor.data =
                reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
        }
        return call;
    }

    WAVETILE_NOINLINE Status choose(const Call& call, const PlanOptions& options) {
        if (options.parts < 0)
            return Status::invalid("parts is {}, but must be at least 0", options.parts);
        if (!is_power_of_two(options.alignment)) {
            return Status::invalid("alignment is {}, but must be a power of two",
                                   options.alignment);
        }
        strategy.options = options;
        const auto chosen = choose_strategy(kernels, as_planned(call), options, device);
        if (chosen) strategy = *chosen;
        return chosen.status();
    }

    WAVETILE_NOINLINE Status run(const Call& call, const Workspace& workspace,
                                 Stream stream) const {
        WAVETILE_TRY(check_pointers(call, *strategy.kernel));
        if (strategy.workspace_bytes > 0) {
            WAVETILE_TRY(check_pointer("the workspace", workspace.data, widest_access_bytes));
            if (workspace.bytes < static_cast<std::size_t>(strategy.workspace_bytes)) {
                return Status::invalid("the workspace has {} bytes, but the plan needs {}",
                                       static_cast<Long>(workspace.bytes),
                                       strategy.workspace_bytes);
            }
        }
        const Long misalignment = (reinterpret_cast<Long>(call.tensors[first_operand].data) |
                                   reinterpret_cast<Long>(call.tensors[second_operand].data)) &
                                  (min(strategy.options.alignment, widest_access_bytes) - 1);
        if (misalignment == 0)
            return execute(strategy, helpers, call, device, workspace.data, stream);

        const PlanOptions within_workspace{.workspace_limit =
                                               static_cast<std::size_t>(strategy.workspace_bytes)};
        const auto other = choose_strategy(kernels, call, within_workspace, device);
        if (!other) return other.status();
        return execute(*other, helpers, call, device, workspace.data, stream);
    }
};

}  // namespace detail

/// A problem with its kernel chosen. It owns no device memory, is cheap to copy, and may be run
/// from many threads at once, each with its own workspace.
template <class Recipe, class Described, class Tensors>
class Plan {
public:
    static Result<Plan> make(const Described& described, const PlanOptions& options) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const auto kernels = detail::KernelTable<Recipe>::for_device(*device);
        if (!kernels) return kernels.status();
        Plan plan(described, {.device = *device,
                              .kernels = *kernels,
                              .helpers = detail::helpers_of<Recipe>(),
                              .strategy = {}});
        WAVETILE_TRY(plan.state_.choose(plan.call(), options));
        return plan;
    }

    std::size_t workspace_bytes() const { return state_.strategy.workspace_bytes; }

    /// The GEMM kernel's name.
    std::string instance() const { return detail::name_of(*state_.strategy.kernel); }

    std::vector<LaunchSummary> launches() const {
        return detail::describe(state_.strategy, state_.helpers, state_.as_planned(call()),
                                state_.device);
    }

    /// Only launches: it does not allocate or wait.
    Status run(const Tensors& tensors, const Workspace& workspace = {},
               Stream stream = nullptr) const {
        const auto binding = Recipe::binding(tensors);
        detail::Call bound = call();
        detail::bind(bound, binding);
        return state_.run(bound, workspace, stream);
    }

private:
    Plan(const Described& described, const detail::PlanState& state)
        : described_(described), state_(state) {}
    detail::Call call() const { return detail::call_of<Recipe>(described_); }

    Described described_;
    detail::PlanState state_;
};

}  // namespace wavetile
