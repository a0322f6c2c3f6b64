// Division by a much-used divisor, as a multiplication. GPUs have no integer divider.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

/// Exact for divisors in [1, 2^31) and dividends in [0, 2^31). The method is Granlund and
/// Montgomery's: with a 31-bit dividend, the 33-bit multiplier's carry fits in 32 bits.
struct FastDivisor {
    int divisor = 1;
    Word multiplier = 1;
    int shift = 0;

    WAVETILE_HOST_DEVICE static constexpr FastDivisor of(int divisor) {
        int shift = 0;
        while ((Long{1} << shift) < divisor) ++shift;
        const auto excess = static_cast<UnsignedLong>((Long{1} << shift) - divisor);
        const auto multiplier = (excess << 32) / static_cast<UnsignedLong>(divisor) + 1;
        return {.divisor = divisor, .multiplier = static_cast<Word>(multiplier), .shift = shift};
    }

    WAVETILE_HOST_DEVICE constexpr int quotient(int dividend) const {
        const auto bits = static_cast<Word>(dividend);
        const auto high = static_cast<Word>((UnsignedLong{bits} * multiplier) >> 32);
        return static_cast<int>((high + bits) >> shift);
    }

    /// Takes the lowest digit off a mixed-radix number: returns the remainder, and leaves the
    /// quotient in `number`.
    WAVETILE_HOST_DEVICE constexpr int split_off(int& number) const {
        const int whole = number;
        number = quotient(whole);
        return whole - number * divisor;
    }
};

}  // namespace wavetile
