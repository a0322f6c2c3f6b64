// Floating-point types narrower than `float`, with conversions in portable integer arithmetic.
// Kernels convert through `arch/convert.hpp`, which gives the same bits with the chip's
// instructions.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

namespace detail {

/// What the patterns at the top of a format's range mean.
enum class Specials {
    ieee,           ///< The largest exponent holds the infinities and NaNs.
    one_nan,        ///< No infinity; only the all-ones magnitude is NaN.
    no_minus_zero,  ///< "fnuz": no infinity; the pattern of -0 is the only NaN.
};

template <int exponent_width, int mantissa_width, int exponent_bias, Specials special_values>
struct FloatFormat {
    static constexpr int mantissa_bits = mantissa_width;
    static constexpr int bias = exponent_bias;
    static constexpr Specials specials = special_values;
    static constexpr int bytes = (1 + exponent_width + mantissa_width) / 8;
    static constexpr Word sign_bit = 1U << (exponent_width + mantissa_width);
    static constexpr Word infinity = sign_bit - (1U << mantissa_width);
    static constexpr Word nan = specials == Specials::no_minus_zero ? sign_bit : sign_bit - 1;
    static constexpr Word largest = (specials == Specials::ieee ? infinity : nan) - 1;
    /// 8-bit formats saturate, as the conversion instructions that libraries use for them do.
    static constexpr Word overflow = bytes == 1 ? largest : infinity;
};

inline constexpr Word float_infinity = 0x7F800000;
inline constexpr Word float_nan = 0x7FC00000;
inline constexpr int float_mantissa_bits = 23;
inline constexpr int float_bias = 127;

/// Rounds to nearest, ties to even.
template <class Format>
WAVETILE_HOST_DEVICE constexpr Word encode(float value) {
    const Word bits = bit_cast<Word>(value);
    const Word magnitude = bits & 0x7FFFFFFF;
    if (magnitude > float_infinity) return Format::nan;

    // Line the value up as exponent and mantissa of the narrow format, with extra bits below.
    // A carry out of the mantissa then steps the exponent by itself.
    const int float_exponent = static_cast<int>(magnitude >> float_mantissa_bits);
    const int exponent = float_exponent - float_bias + Format::bias;
    int dropped = float_mantissa_bits - Format::mantissa_bits;
    Word wide = magnitude & ((1U << float_mantissa_bits) - 1);
    if (exponent > 0) {
        wide |= static_cast<Word>(exponent) << float_mantissa_bits;
    } else if (float_exponent > 0) {
        wide |= 1U << float_mantissa_bits;
        dropped += 1 - exponent;
    } else {
        dropped -= exponent;
    }
    Word rounded = 0;
    if (dropped < 32) {
        rounded = (wide + (1U << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped;
    }

    if (rounded > Format::largest) rounded = Format::overflow;
    if (Format::specials == Specials::no_minus_zero && rounded == 0) return 0;
    return rounded | (bits >> 31 != 0 ? Format::sign_bit : 0);
}

template <class Format>
WAVETILE_HOST_DEVICE constexpr float decode(Word bits) {
    constexpr int widening = float_mantissa_bits - Format::mantissa_bits;
    if constexpr (Format::bias == float_bias) {
        return bit_cast<float>(bits << widening);
    } else {
        const Word sign = (bits & Format::sign_bit) != 0 ? 0x80000000 : 0;
        const Word magnitude = bits & (Format::sign_bit - 1);
        if (Format::specials == Specials::ieee && magnitude == Format::infinity) {
            return bit_cast<float>(sign | float_infinity);
        }
        if (bits == Format::nan || magnitude > Format::largest) return bit_cast<float>(float_nan);
        if (magnitude >> Format::mantissa_bits == 0) {
            constexpr Word smallest = Word{float_bias + 1 - Format::bias - Format::mantissa_bits}
                                      << float_mantissa_bits;
            return static_cast<float>(magnitude) * bit_cast<float>(sign | smallest);
        }
        constexpr Word rebias = Word{float_bias - Format::bias} << float_mantissa_bits;
        return bit_cast<float>(sign | ((magnitude << widening) + rebias));
    }
}

}  // namespace detail

/// A 16-bit or 8-bit float as it is stored. It has no arithmetic of its own: it converts to `float`
/// implicitly, and from `float` only explicitly.
template <class FloatFormat>
struct NarrowFloat {
    using Format = FloatFormat;
    using Bits = detail::UnsignedOfSize<Format::bytes>;
    Bits bits;

    NarrowFloat() = default;
    WAVETILE_HOST_DEVICE constexpr explicit NarrowFloat(float value)
        : bits(static_cast<Bits>(detail::encode<Format>(value))) {}
    // NOLINTNEXTLINE(google-explicit-constructor): widening loses nothing.
    WAVETILE_HOST_DEVICE constexpr operator float() const { return detail::decode<Format>(bits); }
};

}  // namespace wavetile
