// Hopper's programmatic dependent launch: a kernel's blocks start while the launch before it in the
// stream is ending. On other chips these do nothing, and launches keep their order.
#pragma once

#include "wavetile/core/traits.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define WAVETILE_IF_STARTS_EARLY(instruction) asm volatile(instruction ::: "memory")
#else
#define WAVETILE_IF_STARTS_EARLY(instruction)
#endif

namespace wavetile::detail::arch {

/// Returns once the earlier launch has ended, and its stores can be seen.
WAVETILE_DEVICE void wait_for_earlier_launch() { WAVETILE_IF_STARTS_EARLY("griddepcontrol.wait;"); }

/// The next launch starts once every block has called this, or ended.
WAVETILE_DEVICE void let_next_launch_start() {
    WAVETILE_IF_STARTS_EARLY("griddepcontrol.launch_dependents;");
}

/// For a kernel that does not wait: drops what its compute unit has cached of global memory.
WAVETILE_DEVICE void see_finished_stores() { WAVETILE_IF_STARTS_EARLY("fence.acq_rel.gpu;"); }

}  // namespace wavetile::detail::arch

#undef WAVETILE_IF_STARTS_EARLY
