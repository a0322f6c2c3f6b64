// Division of 64-bit indices, for a divisor that is used many times.
#pragma once

#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::detail {

/// For divisors from 1 to 2^62, and numbers from 0. Numbers below 2^31 cost what a `FastDivisor`
/// does.
struct LongDivisor {
    Long divisor = 1;
    FastDivisor narrow{};

    WAVETILE_HOST_DEVICE static constexpr LongDivisor of(Long divisor) {
        return {.divisor = divisor,
                .narrow = FastDivisor::of(static_cast<int>(min(divisor, Long{int_max})))};
    }

    /// Returns the remainder, and leaves the quotient in `number`.
    WAVETILE_HOST_DEVICE constexpr Long split_off(Long& number) const {
        if ((number | divisor) <= int_max) {
            int small = static_cast<int>(number);
            const int remainder = narrow.split_off(small);
            number = small;
            return remainder;
        }
        // Bit by bit, since a compiler's own 64-bit division is over a hundred instructions at
        // every place that uses it, and few tensors ever get here.
        auto bits = static_cast<UnsignedLong>(number);
        Long remainder = 0;
        WAVETILE_NO_UNROLL
        for (int i = 0; i < 64; ++i) {
            remainder = remainder * 2 + static_cast<Long>(bits >> 63);
            bits <<= 1;
            if (remainder >= divisor) {
                remainder -= divisor;
                bits |= 1;
            }
        }
        number = static_cast<Long>(bits);
        return remainder;
    }
};

}  // namespace wavetile::detail
