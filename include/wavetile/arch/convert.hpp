// Conversions between number types in kernels. They round to nearest, ties to even. Integers and
// 8-bit floats saturate.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"
#include "wavetile/core/vector.hpp"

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
    return value;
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

template <class To, class From>
WAVETILE_DEVICE To narrow(From value) {
    if constexpr (OneOf<To, i8, i32>) {
        constexpr Long largest = (Long{1} << (8 * sizeof(To) - 1)) - 1;
        if (value >= static_cast<From>(largest)) return static_cast<To>(largest);
        if (value <= static_cast<From>(-largest - 1)) return static_cast<To>(-largest - 1);
        if constexpr (OneOf<From, f32>) value = value == value ? __builtin_rintf(value) : 0;
        if constexpr (OneOf<From, f64>) value = value == value ? __builtin_rint(value) : 0;
        return static_cast<To>(value);
    } else if constexpr (OneOf<To, f16, bf16>) {
        return bit_cast<To>(
            static_cast<unsigned short>(narrow_pair<To>(static_cast<float>(value), 0)));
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
            vector.words[i / 2] =
                narrow_pair<To>(static_cast<float>(values[i]), static_cast<float>(values[i + 1]));
        }
    } else {
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) vector.set(i, narrow<To>(values[i]));
    }
    return vector;
}

}  // namespace wavetile::arch
