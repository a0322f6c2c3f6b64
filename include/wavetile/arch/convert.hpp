// Conversions between number types in kernels. They round to nearest, ties to even. Integers and
// 8-bit floats saturate.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"
#include "wavetile/core/vector.hpp"

namespace wavetile::detail::arch {

/// `decode` for 8-bit floats, without comparisons. Each would hold two of AMD's scalar
/// registers, and a tile multiply widens dozens of elements at once.
template <class Format>
WAVETILE_DEVICE float widen_8_bits(Word bits) {
    constexpr Word rebias = Word{float_bias - Format::bias} << float_mantissa_bits;
    constexpr Word least_normal = rebias + (1U << float_mantissa_bits);
    const Word magnitude = bits & 0x7F;
    const auto as_normal =
        bit_cast<float>((magnitude << (float_mantissa_bits - Format::mantissa_bits)) + rebias);
    // The second takes away the leading 1 that a subnormal lacks. Only then is it the smaller.
    const Word finite = min(bit_cast<Word>(as_normal),
                            bit_cast<Word>(2 * as_normal - bit_cast<float>(least_normal)));
    const auto ones_if_negative = [](Word difference) { return 0 - (difference >> 31); };
    const Word special = Format::specials == Specials::no_minus_zero
                             ? ones_if_negative((bits ^ Format::nan) - 1) & float_nan
                             : ones_if_negative(Format::largest - magnitude) & float_infinity;
    return bit_cast<float>(finite | special | (bits & 0x80) << 24);
}

/// Two 16-bit floats in a register, `low` first.
template <OneOf<f16, bf16> To>
WAVETILE_DEVICE Word narrow_pair(float low, float high) {
#if defined(WAVETILE_BACKEND_HIP)
    if constexpr (OneOf<To, f16>) {
        using Halves = _Float16 __attribute__((ext_vector_type(2)));
        return bit_cast<Word>(Halves{static_cast<_Float16>(low), static_cast<_Float16>(high)});
    }
#elif defined(WAVETILE_BACKEND_CUDA)
    Word pair = 0;
    if constexpr (OneOf<To, f16>) {
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    } else {
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    }
    return pair;
#endif
#if !defined(WAVETILE_BACKEND_CUDA)
    return To(low).bits | Word{To(high).bits} << 16;
#endif
}

}  // namespace wavetile::detail::arch

namespace wavetile::arch {

/// An element as arithmetic sees it: `float`, `double` or `int`.
template <class T>
WAVETILE_DEVICE SumOf<T> widen(T value) {
#if defined(WAVETILE_BACKEND_HIP)
    if constexpr (OneOf<T, f16>) return static_cast<float>(bit_cast<_Float16>(value.bits));
#elif defined(WAVETILE_BACKEND_CUDA)
    if constexpr (OneOf<T, f16>) {
        float wide = 0;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
        return wide;
    }
#endif
    if constexpr (OneOf<T, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz>) {
        return detail::arch::widen_8_bits<typename T::Format>(value.bits);
    }
    return value;
}

/// The result of arithmetic as an element to store. An integer takes 0 for a NaN.
template <class To, class From>
WAVETILE_DEVICE To narrow(From value) {
    if constexpr (OneOf<To, i8, i32>) {
        constexpr Long largest = (Long{1} << (8 * sizeof(To) - 1)) - 1;
        // The limits are compared as `From`, so a `bool` or an `unsigned` would always saturate.
        static_assert(static_cast<double>(static_cast<From>(-largest - 1)) == -largest - 1,
                      "a value that is stored as an integer must be an int, a float or a double");
        if (value >= static_cast<From>(largest)) return static_cast<To>(largest);
        if (value <= static_cast<From>(-largest - 1)) return static_cast<To>(-largest - 1);
        if constexpr (OneOf<From, f32>) value = value == value ? __builtin_rintf(value) : 0;
        if constexpr (OneOf<From, f64>) value = value == value ? __builtin_rint(value) : 0;
        return static_cast<To>(value);
    } else if constexpr (OneOf<To, f16, bf16>) {
        return bit_cast<To>(static_cast<unsigned short>(
            detail::arch::narrow_pair<To>(static_cast<float>(value), 0)));
    } else {
        return static_cast<To>(static_cast<SumOf<To>>(value));
    }
}

template <class To, class From, int count>
WAVETILE_DEVICE Vector<To, count> narrow_all(const Array<From, count>& values) {
    Vector<To, count> vector{};
    if constexpr (OneOf<To, f16, bf16> && count % 2 == 0) {
        WAVETILE_UNROLL
        for (int i = 0; i < count; i += 2) {
            vector.words[i / 2] = detail::arch::narrow_pair<To>(static_cast<float>(values[i]),
                                                                static_cast<float>(values[i + 1]));
        }
    } else {
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) vector.set(i, narrow<To>(values[i]));
    }
    return vector;
}

}  // namespace wavetile::arch
