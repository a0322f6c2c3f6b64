// Puts a kernel's record together, whether it was compiled with the program or while it runs.
#pragma once

#include "wavetile/op/arithmetic.hpp"
#include "wavetile/op/lower_loading.hpp"

#if !defined(WAVETILE_BACKEND_HIP)
#include "wavetile/op/lower_tma.hpp"
#endif

namespace wavetile::detail {

constexpr KernelRecord record_of(const KernelEntry& entry, const GemmInstance& instance,
                                 const Arithmetic& arithmetic, const NumberFacts& output,
                                 bool is_swapped) {
    KernelRecord record{
        .entry = entry,
        .instance = instance,
        .multiply = instance.main_loop == MainLoop::staged ? arithmetic.instruction.name : "wgmma",
        .input = arithmetic.input,
        .output = output,
        .sum_bytes = arithmetic.sum_bytes,
        .is_swapped = is_swapped,
        .lower = lower_loading};
#if !defined(WAVETILE_BACKEND_HIP)
    if (instance.main_loop == MainLoop::tma) record.lower = lower_tma;
#endif
    return record;
}

}  // namespace wavetile::detail
