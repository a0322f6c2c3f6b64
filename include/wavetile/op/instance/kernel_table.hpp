// Where types become values: instantiates an operation's kernels for each built target, and lists
// them as records.
#pragma once

#include "wavetile/kernel/direct/depthwise.hpp"
#include "wavetile/kernel/staged/staged_gemm.hpp"
#include "wavetile/op/instance/default_tilings.hpp"
#include "wavetile/op/instance/make_record.hpp"
#include "wavetile/runtime/launch.hpp"

#if !defined(WAVETILE_BACKEND_HIP)
#include "wavetile/kernel/async/async_gemm.hpp"
#include "wavetile/kernel/direct/halo.hpp"
#endif

namespace wavetile::detail {

/// Targets that share an instruction share the kernel too.
template <Target target, class Kind, class Instruction, Number Input, GemmInstance instance,
          class Extras, int... all>
constexpr KernelEntry gemm_entry_of(Sequence<all...>) {
    constexpr InstanceFields fields = fields_of(instance);
    if constexpr (instance.main_loop == MainLoop::staged) {
        using Kernel = StagedGemmOf<Instruction, Extras, fields[all]...>;
        if constexpr (requires { Kind::wraps_kernel; }) {
            return entry_of<typename Kind::template Wrapped<Kernel, Extras, instance.a.order,
                                                            instance.b.order>>();
        } else {
            return entry_of<Kernel>();
        }
    } else if constexpr (instance.main_loop == MainLoop::depthwise) {
        return entry_of<DepthwiseOf<Input, Extras, fields[all]...>>();
#if !defined(WAVETILE_BACKEND_HIP)
    } else if constexpr (instance.main_loop == MainLoop::halo) {
        return entry_of<HaloOf<target, Input, Extras, fields[all]...>>();
    } else {
        return entry_of<AsyncGemmOf<Input, Extras, fields[all]...>>();
#endif
    }
}

/// `Recipe` is in `operation.hpp`.
template <class Recipe>
class KernelTable {
    using Input = typename Recipe::Input;
    static constexpr Multiply multiply = Recipe::tiling.multiply;

    template <Target target>
    static constexpr InstanceList list =
        instances_for(Recipe::tiling, Recipe::traits, arithmetic_of<Input>(target, multiply));

    /// Apart, since nvcc cannot make an empty table a constant.
    template <Target target>
    static KernelList records(Sequence<>) {
        return {};
    }

    template <Target target, int... all>
        requires(sizeof...(all) > 0)
    static KernelList records(Sequence<all...>) {
        using Instruction = InstructionFor<target, Input, multiply>;
        using Extras = typename Recipe::Extras;
        constexpr Arithmetic arithmetic = arithmetic_of<Input>(target, multiply);
        static_assert(arithmetic.instruction.has_shape_of(facts_of_instruction<Instruction>));
        static constexpr Array<KernelRecord, sizeof...(all)> table{{record_of(
            gemm_entry_of<target, typename Recipe::Kind, Instruction, Input,
                          list<target>.instances[all], Extras>(Iota<instance_field_count>{}),
            list<target>.instances[all], arithmetic, number_facts<typename Extras::Element>,
            Recipe::is_swapped, Recipe::tiling.repacks_output)...}};
        return {table.begin(), table.size()};
    }

    struct Entry {
        Target target;
        KernelList kernels;
        TilingRule broken_rule;
    };

    template <Target target>
    static Entry entry_for() {
        return {target, records<target>(Iota<list<target>.count>{}), list<target>.broken_rule};
    }

    template <int... built>
    static Array<Entry, sizeof...(built)> entries(Sequence<built...>) {
        constexpr bool suits_some_target = ((list<built_targets[built]>.count > 0) || ...);
        static_assert(stop_if_broken<suits_some_target ? TilingRule::holds
                                                       : list<built_targets[0]>.broken_rule>());
        return {{entry_for<built_targets[built]>()...}};
    }

    template <int... built>
    static constexpr bool any_uses_tma(Sequence<built...>) {
        return ((list<built_targets[built]>.instances[0].main_loop == MainLoop::tma) || ...);
    }

public:
    static constexpr bool uses_tma() { return any_uses_tma(Iota<built_targets.size()>{}); }

    /// Never empty.
    WAVETILE_NOINLINE static Result<KernelList> for_device(const Device& device) {
        const auto all = entries(Iota<built_targets.size()>{});
        // Hopper also runs sm_80's kernels, for a program that was built without sm_90a.
        for (const Target target :
             {device.target, device.target == Target::sm_90a ? Target::sm_80 : device.target}) {
            for (const Entry& entry : all) {
                if (entry.target != target) continue;
                if (entry.kernels.count == 0) {
                    return Status::unsupported("on {}, {}", facts_of(target).name,
                                               sentence_of(entry.broken_rule));
                }
                if (backend::has_body(entry.kernels.first->entry)) return entry.kernels;
            }
        }
        return Status::unsupported(
            "this program has no kernels for {}: add it to the build's targets",
            facts_of(device.target).name);
    }
};

}  // namespace wavetile::detail
