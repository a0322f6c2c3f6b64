// The chips' own reciprocal, root, exponential and logarithm: one instruction each, and right to
// about two units in the last place. Subnormal numbers may count as zero.
//
// An ordinary C++ compiler can read this file whatever the backend.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/core/traits.hpp"

#if defined(__CUDA_ARCH__)
#define WAVETILE_APPROXIMATE(nvidia, amd, portable)                \
    float result = 0;                                              \
    asm(nvidia ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
    return result
#elif defined(__HIP_DEVICE_COMPILE__)
#define WAVETILE_APPROXIMATE(nvidia, amd, portable) return amd(x)
#else
#define WAVETILE_APPROXIMATE(nvidia, amd, portable) return portable
#endif

namespace wavetile::arch {

WAVETILE_DEVICE float reciprocal(float x) {
    WAVETILE_APPROXIMATE("rcp", __builtin_amdgcn_rcpf, 1 / x);
}

WAVETILE_DEVICE float square_root(float x) {
    WAVETILE_APPROXIMATE("sqrt", __builtin_amdgcn_sqrtf, __builtin_sqrtf(x));
}

WAVETILE_DEVICE float reciprocal_root(float x) {
    WAVETILE_APPROXIMATE("rsqrt", __builtin_amdgcn_rsqf, 1 / __builtin_sqrtf(x));
}

WAVETILE_DEVICE float power_of_two(float x) {
    WAVETILE_APPROXIMATE("ex2", __builtin_exp2f, __builtin_exp2f(x));
}

/// Near 1 its error is absolute, 2^-22, rather than relative.
WAVETILE_DEVICE float binary_logarithm(float x) {
    WAVETILE_APPROXIMATE("lg2", __builtin_log2f, __builtin_log2f(x));
}

/// The larger, in one instruction. If one is a NaN it gives the other.
WAVETILE_DEVICE float larger_number(float a, float b) {
#if defined(__CUDA_ARCH__)
    return fmaxf(a, b);
#else
    return __builtin_fmaxf(a, b);
#endif
}

/// Rounding the product costs `|x|` further units in the last place.
WAVETILE_DEVICE float exponential(float x) { return power_of_two(x * 1.44269504F); }

WAVETILE_DEVICE float logarithm(float x) { return binary_logarithm(x) * 0.693147181F; }

}  // namespace wavetile::arch

#undef WAVETILE_APPROXIMATE
