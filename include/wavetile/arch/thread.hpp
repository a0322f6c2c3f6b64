// Where a lane is, and the barriers that every target has.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/core/traits.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/machine.hpp"
#endif

namespace wavetile::arch {

#if defined(WAVETILE_BACKEND_EMULATOR)

inline int thread_index() { return detail::emulator::running_lane->thread; }
inline int block_index() { return detail::emulator::running_lane->block->index; }
inline int wave_uniform(int value) { return value; }

inline void block_barrier(CallSite caller = {}) {
    detail::emulator::running_lane->site = caller;
    detail::emulator::machine().meet(detail::emulator::running_lane->block->barrier,
                                     detail::emulator::machine().launch().threads,
                                     "a block barrier");
}
inline void wave_barrier(CallSite caller = {}) {
    detail::emulator::wave_executes("a wave barrier", caller);
}

#elif defined(WAVETILE_BACKEND_HIP)

WAVETILE_DEVICE int thread_index() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
WAVETILE_DEVICE int block_index() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }

/// Tells the compiler that all lanes of the wave hold this same value, so that what follows from it
/// is computed once, in scalar registers.
WAVETILE_DEVICE int wave_uniform(int value) { return __builtin_amdgcn_readfirstlane(value); }

/// Orders LDS accesses among the block's waves. Global loads stay in flight, which they would not
/// across the compiler's own barrier.
WAVETILE_DEVICE void block_barrier() {
#if defined(__GFX12__)
    asm volatile("s_wait_dscnt 0\n\ts_barrier_signal -1\n\ts_barrier_wait -1" ::: "memory");
#else
    asm volatile("s_waitcnt lgkmcnt(0)\n\ts_barrier" ::: "memory");
#endif
}

/// Orders LDS accesses among the wave's lanes. They run in step, so only the compiler needs
/// telling.
WAVETILE_DEVICE void wave_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else

WAVETILE_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
WAVETILE_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
WAVETILE_DEVICE int wave_uniform(int value) { return __shfl_sync(0xFFFFFFFF, value, 0); }
WAVETILE_DEVICE void block_barrier() { __syncthreads(); }
WAVETILE_DEVICE void wave_barrier() { __syncwarp(); }

#endif

template <int wave_size>
WAVETILE_DEVICE int lane_index() {
    return thread_index() & (wave_size - 1);
}

/// All lanes of the wave must call it together.
template <int wave_size>
WAVETILE_DEVICE int wave_index() {
    return wave_uniform(static_cast<int>(static_cast<Word>(thread_index()) / wave_size));
}

}  // namespace wavetile::arch
