// Hopper's asynchronous matrix instruction: a warpgroup multiplies 64 rows of A by N rows of B,
// both in LDS, over 32 bytes of depth.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"
#include "wavetile/arch/mma_sync.hpp"
#include "wavetile/arch/wgmma_registers.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/wgmma.hpp"
#endif

namespace wavetile::detail::arch {

inline constexpr int wgmma_rows = 64;
inline constexpr int wgmma_depth_bytes = 32;

/// A lane's share of the sums: one 16x8 block after another.
template <Number Input, int n>
using WgmmaSums = Array<Array<SumOf<Input>, 4>, n / 8>;

/// Describes rows of 128 swizzled bytes, in groups of eight. `leading_bytes` matters only to a
/// transposed operand, where it is the distance from one run of 64 rows of the matrix to the next.
WAVETILE_DEVICE UnsignedLong wgmma_descriptor(const void* tile, int leading_bytes) {
    constexpr UnsignedLong group_bytes = 1024;
    constexpr UnsignedLong swizzle_128_bytes = 1;
    return (lds_address(tile) & 0x3FFFF) >> 4 |
           static_cast<UnsignedLong>(leading_bytes >> 4) << 16 | (group_bytes >> 4) << 32 |
           swizzle_128_bytes << 62;
}

/// The descriptor of what lies `bytes` further on.
WAVETILE_DEVICE UnsignedLong advance_descriptor(UnsignedLong descriptor, int bytes) {
    // Nothing carries into the upper half, which is thus known at compile time.
    const Word lower = static_cast<Word>(descriptor) + (static_cast<Word>(bytes) >> 4);
    return descriptor >> 32 << 32 | lower;
}

/// Starts `sums = (keep ? sums : 0) + a * transpose(b)`. Leave the sums alone until `wgmma_wait`.
template <Number Input, int n, bool transpose_a, bool transpose_b>
WAVETILE_DEVICE void wgmma(WgmmaSums<Input, n>& sums, UnsignedLong a, UnsignedLong b, bool keep,
                           [[maybe_unused]] CallSite caller = {}) {
    static_assert(n % 32 == 0 && n >= 32 && n <= 256);
#if defined(WAVETILE_BACKEND_EMULATOR)
    emulator::start_wgmma<Input, n>(
        {.a = {a, transpose_a}, .b = {b, transpose_b}, .keeps_sums = keep, .sums = &sums}, caller);
#elif defined(WAVETILE_BACKEND_CUDA)
#define WAVETILE_WGMMA(size, a_name, b_name, keep_name, types, kind, flags)                       \
    asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " keep_name                                \
                 ", 0;"                                                                           \
                 "wgmma.mma_async.sync.aligned.m64n" #size types " {" WAVETILE_WGMMA_NAMES_##size \
                 "}, " a_name ", " b_name ", keep" flags "; }"                                    \
                 : WAVETILE_WGMMA_SUMS_##size(kind)                                               \
                 : "l"(a), "l"(b), "r"(int{keep}), "n"(int{transpose_a}), "n"(int{transpose_b}))
#define WAVETILE_WGMMA_OF_SIZE(size, a, b, keep, flip_a, flip_b)                   \
    if constexpr (n == (size)) {                                                   \
        if constexpr (OneOf<Input, f16>)                                           \
            WAVETILE_WGMMA(size, a, b, keep, "k16.f32.f16.f16", "+f",              \
                           ", 1, 1, " flip_a ", " flip_b);                         \
        if constexpr (OneOf<Input, bf16>)                                          \
            WAVETILE_WGMMA(size, a, b, keep, "k16.f32.bf16.bf16", "+f",            \
                           ", 1, 1, " flip_a ", " flip_b);                         \
        if constexpr (OneOf<Input, tf32>)                                          \
            WAVETILE_WGMMA(size, a, b, keep, "k8.f32.tf32.tf32", "+f", ", 1, 1");  \
        if constexpr (OneOf<Input, e4m3>)                                          \
            WAVETILE_WGMMA(size, a, b, keep, "k32.f32.e4m3.e4m3", "+f", ", 1, 1"); \
        if constexpr (OneOf<Input, e5m2>)                                          \
            WAVETILE_WGMMA(size, a, b, keep, "k32.f32.e5m2.e5m2", "+f", ", 1, 1"); \
        if constexpr (OneOf<Input, i8>)                                            \
            WAVETILE_WGMMA(size, a, b, keep, "k32.s32.s8.s8", "+r", "");           \
    }
    WAVETILE_WGMMA_FOR_EACH_N(WAVETILE_WGMMA_OF_SIZE)
#undef WAVETILE_WGMMA_OF_SIZE
#undef WAVETILE_WGMMA
#endif
}

#if defined(WAVETILE_BACKEND_EMULATOR)

inline void wgmma_begin() {}
inline void wgmma_commit(CallSite caller = {}) { emulator::commit_wgmma(caller); }
template <int newest>
void wgmma_wait(CallSite caller = {}) {
    emulator::wait_for_wgmma(newest, caller);
}
template <class Sum>
void pin(Sum& /*sum*/) {}

#elif defined(WAVETILE_BACKEND_CUDA)

/// Before a group of `wgmma`s: orders them after what ordinary instructions did to the sums.
WAVETILE_DEVICE void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
WAVETILE_DEVICE void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all but the `newest` committed groups.
template <int newest>
WAVETILE_DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(newest) : "memory");
}

/// Keeps the compiler from moving a use of `sum` across this point. It does not know that `wgmma`
/// writes the sums late.
WAVETILE_DEVICE void pin(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
WAVETILE_DEVICE void pin(int& sum) { asm volatile("" : "+r"(sum)::"memory"); }

#endif

}  // namespace wavetile::detail::arch
