// NVIDIA's ways into and out of LDS: `ldmatrix`, which reads operands for `mma.sync` from rows that
// may lie anywhere, and `cp.async`, which copies from global memory without using registers.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/memory.hpp"
#endif

namespace wavetile::detail::arch {

#if defined(WAVETILE_BACKEND_EMULATOR)

template <bool transposes = false>
Array<Word, 4> load_matrices(const void* row, CallSite caller = {}) {
    Array<Word, 4> pairs{};
    emulator::load_matrices(row, pairs.begin(), transposes, caller);
    return pairs;
}

inline void start_copy_to_lds(void* destination, const void* source, bool is_valid,
                              CallSite caller = {}) {
    emulator::start_copy_to_lds(destination, is_valid ? source : nullptr, caller);
}

inline void wait_for_copies_to_lds() { emulator::wait_for_copies_to_lds(); }

#elif defined(WAVETILE_BACKEND_CUDA)

/// The warp loads four 8x8 matrices of 16-bit elements, to be held as `mma` sums are. Lane `l` says
/// where row `l % 8` of matrix `l / 8` is.
template <bool transposes = false>
WAVETILE_DEVICE Array<Word, 4> load_matrices(const void* row) {
    Array<Word, 4> pairs{};
#define WAVETILE_LOAD_MATRICES(form)                                                        \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])           \
                 : "r"(lds_address(row))                                                    \
                 : "memory")
    if constexpr (transposes) {
        WAVETILE_LOAD_MATRICES(".trans");
    } else {
        WAVETILE_LOAD_MATRICES("");
    }
#undef WAVETILE_LOAD_MATRICES
    return pairs;
}

/// Starts to copy 16 bytes. Unless `is_valid`, `source` is not read and zeros arrive.
WAVETILE_DEVICE void start_copy_to_lds(void* destination, const void* source, bool is_valid) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(lds_address(destination)),
                 "l"(source), "r"(is_valid ? 16 : 0)
                 : "memory");
}

/// Waits for this lane's copies. A barrier must follow before other lanes read them.
WAVETILE_DEVICE void wait_for_copies_to_lds() { asm volatile("cp.async.wait_all;" ::: "memory"); }

#endif

}  // namespace wavetile::detail::arch
