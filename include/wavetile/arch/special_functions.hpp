// The exponential and the normal distribution, with no device library: a recent clang cannot use an
// older ROCm's, and online compilers have none.
#pragma once

#include "wavetile/core/math.hpp"

namespace wavetile::detail::arch {

/// For `x <= 0`, which is all that the activations need.
WAVETILE_DEVICE float exp_of_negative(float x) {
#if defined(__CUDACC__)
    return expf(x);
#else
    return __builtin_expf(x);
#endif
}

WAVETILE_DEVICE double exp_of_negative(double x) {
    if (!(x > -700)) return x != x ? x : 0;
    // ln 2 in two parts, the first short enough that its multiples are exact.
    constexpr double ln2_high = 0x1.62e42feep-1;
    constexpr double ln2_low = 0x1.a39ef35793c76p-33;
    const int power = static_cast<int>(x / ln2_high - 0.5);
    const double rest = x - power * ln2_high - power * ln2_low;
    double series = 1;
    WAVETILE_UNROLL
    for (int term = 14; term > 0; --term) series = 1 + series * rest * (1.0 / term);
    return series * bit_cast<double>(static_cast<UnsignedLong>(1023 + power) << 52);
}

/// The chance that a standard normal variable exceeds `x >= 0`, to within 1e-7. The polynomial is
/// Abramowitz and Stegun's 26.2.17.
WAVETILE_DEVICE float normal_tail(float x) {
    const float t = 1 / (1 + 0.2316419F * x);
    const float polynomial =
        t * (0.319381530F +
             t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    return 0.3989422804F * exp_of_negative(-0.5F * x * x) * polynomial;
}

/// To within a few 1e-16, by their series 26.2.11, whose terms are all positive.
WAVETILE_DEVICE double normal_tail(double x) {
    if (x > 8.5) return 0;
    double sum = x;
    double term = x;
    WAVETILE_NO_UNROLL
    for (int odd = 3; term > sum * 1e-17; odd += 2) {
        term *= x * x / odd;
        sum += term;
    }
    return max(0.5 - 0.3989422804014327 * exp_of_negative(-0.5 * x * x) * sum, 0.0);
}

}  // namespace wavetile::detail::arch
