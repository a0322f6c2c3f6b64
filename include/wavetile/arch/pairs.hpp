// Comparing two 16-bit floats at once, as they lie in a register.
#pragma once

#include "wavetile/arch/convert.hpp"

namespace wavetile::detail::arch {

/// `half` is 0 for the low one.
template <OneOf<f16, bf16> T>
WAVETILE_DEVICE float widen_half(Word pair, int half) {
    return widen(bit_cast<T>(static_cast<unsigned short>(pair >> 16 * half)));
}

/// Whether the low halves are equal, and the high ones. The halves are small integers, not floats.
WAVETILE_DEVICE Array<bool, 2> equal_halves(Word a, Word b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // Only floats compare in pairs. These are subnormal ones, which the instruction keeps.
    Word low = 0;
    Word high = 0;
    asm("{ .reg .pred low, high; setp.eq.f16x2 low|high, %2, %3;"
        "  selp.u32 %0, 1, 0, low; selp.u32 %1, 1, 0, high; }"
        : "=r"(low), "=r"(high)
        : "r"(a), "r"(b));
    return {low != 0, high != 0};
#else
    return {(a & 0xFFFF) == (b & 0xFFFF), a >> 16 == b >> 16};
#endif
}

/// Ones in each half where `a` is the larger, or either is a NaN.
template <OneOf<f16, bf16> T>
WAVETILE_DEVICE Word halves_not_at_most(Word a, Word b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    Word mask = 0;
    if constexpr (OneOf<T, f16>) {
        asm("set.gtu.u32.f16x2 %0, %1, %2;" : "=r"(mask) : "r"(a), "r"(b));
    } else {
        asm("set.gtu.u32.bf16x2 %0, %1, %2;" : "=r"(mask) : "r"(a), "r"(b));
    }
    return mask;
#else
    Word mask = 0;
    WAVETILE_UNROLL
    for (int half = 0; half < 2; ++half) {
        if (!(widen_half<T>(a, half) <= widen_half<T>(b, half))) mask |= Word{0xFFFF} << 16 * half;
    }
    return mask;
#endif
}

template <OneOf<f16, bf16> T>
WAVETILE_DEVICE Word halves_not_nan(Word pair) {
    return ~halves_not_at_most<T>(pair, pair);
}

}  // namespace wavetile::detail::arch
