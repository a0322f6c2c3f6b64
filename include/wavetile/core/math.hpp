// Small arithmetic helpers for host and device.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

/// Like `std::min`: a NaN in `a` is kept.
template <class T>
WAVETILE_HOST_DEVICE constexpr T min(T a, T b) {
    return b < a ? b : a;
}

/// Like `std::max`: a NaN in `a` is kept.
template <class T>
WAVETILE_HOST_DEVICE constexpr T max(T a, T b) {
    return a < b ? b : a;
}

template <class T>
WAVETILE_HOST_DEVICE constexpr T abs(T value) {
    return value < 0 ? -value : value;
}

/// For `dividend >= 0` and `divisor > 0`.
template <class T>
WAVETILE_HOST_DEVICE constexpr T ceil_div(T dividend, T divisor) {
    return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

template <class T>
WAVETILE_HOST_DEVICE constexpr T round_up(T value, T multiple) {
    return ceil_div(value, multiple) * multiple;
}

template <class T>
WAVETILE_HOST_DEVICE constexpr T gcd(T a, T b) {
    while (b != 0) {
        const T remainder = a % b;
        a = b;
        b = remainder;
    }
    return abs(a);
}

WAVETILE_HOST_DEVICE constexpr bool is_power_of_two(Long value) {
    return value > 0 && (value & (value - 1)) == 0;
}

/// `0 <= index < limit`, in one comparison. The limit must not be negative.
template <class T>
WAVETILE_HOST_DEVICE constexpr bool is_within(T index, T limit) {
    using Unsigned = detail::UnsignedOfSize<sizeof(T)>;
    return static_cast<Unsigned>(index) < static_cast<Unsigned>(limit);
}

namespace detail {

/// `a + b`, where an `int` wraps round as it does in the matrix instructions.
template <class T>
WAVETILE_HOST_DEVICE constexpr T add_wrapping(T a, T b) {
    using Arithmetic = Conditional<OneOf<T, int>, Word, T>;
    return static_cast<T>(static_cast<Arithmetic>(a) + static_cast<Arithmetic>(b));
}

}  // namespace detail

/// A `Long`, so that lengths and offsets can be held against it before they are narrowed.
inline constexpr Long int_max = 0x7FFFFFFF;

}  // namespace wavetile
