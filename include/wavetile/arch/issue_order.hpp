// Telling AMD's compiler in which order to issue instructions. None of this changes a result, and
// elsewhere it does nothing.
#pragma once

#include "wavetile/core/constant.hpp"

namespace wavetile::detail::arch {

/// The values are the compiler's masks.
enum class Issue { multiply = 0x8, global_load = 0x20, lds_read = 0x100, lds_write = 0x200 };

/// No instruction moves across this.
WAVETILE_DEVICE void hold_order() {
#if defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_sched_barrier(0);
#endif
}

/// Of the instructions since `hold_order`, the next to issue are `count` of this kind. Clang 15
/// cannot be told.
template <Issue kind, int count>
WAVETILE_DEVICE void issue_next() {
#if defined(__HIP_DEVICE_COMPILE__)
#if __has_builtin(__builtin_amdgcn_sched_group_barrier)
    if constexpr (count > 0) __builtin_amdgcn_sched_group_barrier(static_cast<int>(kind), count, 0);
#endif
#endif
}

}  // namespace wavetile::detail::arch
