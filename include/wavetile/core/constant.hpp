// Integers known at compile time. They mix freely with run-time integers; arithmetic on two of
// them gives a third.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

template <Long number>
struct Constant {
    static constexpr Long value = number;
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for an integer.
    WAVETILE_HOST_DEVICE constexpr operator Long() const { return number; }
};

template <Long number>
inline constexpr Constant<number> constant{};

template <class T>
inline constexpr bool is_constant = false;
template <Long number>
inline constexpr bool is_constant<Constant<number>> = true;

/// What a descriptor takes for a length, a step or an index.
template <class T>
concept Integer = is_constant<T> || OneOf<T, short, int, long, long long, unsigned short, unsigned,
                                          unsigned long, unsigned long long>;

namespace detail {
/// How a descriptor keeps an integer: a constant as itself, anything else in 64 bits.
template <Integer T>
using Extent = Conditional<is_constant<T>, T, Long>;
}  // namespace detail

template <Long left, Long right>
WAVETILE_HOST_DEVICE constexpr Constant<left + right> operator+(Constant<left>, Constant<right>) {
    return {};
}
template <Long left, Long right>
WAVETILE_HOST_DEVICE constexpr Constant<left - right> operator-(Constant<left>, Constant<right>) {
    return {};
}
template <Long left, Long right>
WAVETILE_HOST_DEVICE constexpr Constant<left * right> operator*(Constant<left>, Constant<right>) {
    return {};
}
template <Long left, Long right>
WAVETILE_HOST_DEVICE constexpr Constant<left / right> operator/(Constant<left>, Constant<right>) {
    return {};
}

}  // namespace wavetile
