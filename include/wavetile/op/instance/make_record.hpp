// Puts a kernel's record together, whether it was compiled with the program or while it runs.
#pragma once

#include "wavetile/op/instance/arithmetic.hpp"
#include "wavetile/op/lower/depthwise.hpp"
#include "wavetile/op/lower/loading.hpp"

#if !defined(WAVETILE_BACKEND_HIP)
#include "wavetile/op/lower/halo.hpp"
#include "wavetile/op/lower/tma.hpp"
#endif

namespace wavetile::detail {

constexpr KernelRecord record_of(const KernelEntry& entry, const GemmInstance& instance,
                                 const Arithmetic& arithmetic, const NumberFacts& output,
                                 bool is_swapped, bool repacks_output) {
    KernelRecord record{
        .entry = entry,
        .instance = instance,
        .multiply = is_asynchronous(instance.main_loop)         ? "wgmma"
                    : instance.main_loop == MainLoop::depthwise ? "fma"
                                                                : arithmetic.instruction.name,
        .input = arithmetic.input,
        .output = output,
        .sum_bytes = arithmetic.sum_bytes,
        .is_swapped = is_swapped,
        .lower = instance.main_loop == MainLoop::depthwise ? lower_depthwise : lower_loading,
        .repacks_output = repacks_output};
    if (instance.main_loop == MainLoop::staged) {
        record.demand = StagedResources(instance, arithmetic).step_demand();
    }
#if !defined(WAVETILE_BACKEND_HIP)
    if (instance.main_loop == MainLoop::tma) record.lower = lower_tma;
    if (instance.main_loop == MainLoop::halo) record.lower = HaloLowering::lower;
#endif
    return record;
}

}  // namespace wavetile::detail
