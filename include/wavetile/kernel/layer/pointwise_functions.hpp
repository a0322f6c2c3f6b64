// What the formulas of an operation graph call, beyond the activations. Online compilers have no
// maths library. The templates are exact in `float` and `double`; the rest work in `float`.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/core/tuple.hpp"
#include "wavetile/kernel/epilogue/activations.hpp"

namespace wavetile::detail::pointwise {

WAVETILE_DEVICE float nearest(float x) { return __builtin_rintf(x); }
WAVETILE_DEVICE double nearest(double x) { return __builtin_rint(x); }

template <class Real>
WAVETILE_DEVICE Real rounded_down(Real x) {
    const Real whole = nearest(x);
    return whole > x ? whole - 1 : whole;
}

template <class Real>
WAVETILE_DEVICE Real truncated(Real x) {
    return x < 0 ? -rounded_down(-x) : rounded_down(x);
}

/// With the dividend's sign, as `fmod`. For floats it is exact while the quotient is below 2^29.
WAVETILE_DEVICE double modulo(double dividend, double divisor) {
    const double quotient = truncated(dividend / divisor);
    return quotient == 0 ? dividend : dividend - quotient * divisor;
}

/// The value that memory of this type would give back.
template <class Stored, class Real>
WAVETILE_DEVICE SumOf<Stored> as_stored(Real x) {
    return arch::widen(arch::narrow<Stored>(x));
}

template <class Real>
WAVETILE_DEVICE int as_unsigned_byte(Real x) {
    return min(max(arch::narrow<i32>(x), 0), 255);
}

template <class Real>
WAVETILE_DEVICE Real clipped_relu(Real x, Real low, Real high, Real slope) {
    if (x <= low) return slope == 0 ? low : low + slope * (x - low);
    return min(x, high);
}

template <class Real>
WAVETILE_DEVICE Real clipped_relu_gradient(Real dy, Real x, Real low, Real high, Real slope) {
    if (x <= low) return slope == 0 ? 0 : dy * slope;
    return x > high ? 0 : dy;
}

/// `sin(x + quarter_turns * pi / 2)`. The reduction is in `double`, and is good to about 10^8.
WAVETILE_DEVICE float sine(float x, int quarter_turns) {
    const double turns = nearest(x * 0.6366197723675814);
    const auto rest = static_cast<float>(x - turns * 0x1.921fb54p0 - turns * 0x1.10b4611a62633p-30);
    const int quadrant = arch::narrow<i32>(turns - 4 * rounded_down(turns * 0.25)) + quarter_turns;
    // The sine's series and the cosine's differ only in their divisors.
    const bool is_cosine = quadrant % 2 != 0;
    float series = 1;
    WAVETILE_UNROLL
    for (int even = 10; even > 0; even -= 2) {
        const float share = is_cosine ? 1.0F / (even * (even - 1)) : 1.0F / (even * (even + 1));
        series = 1 - series * rest * rest * share;
    }
    const float value = is_cosine ? series : series * rest;
    return quadrant % 4 >= 2 ? -value : value;
}

WAVETILE_DEVICE float error_function(float x) {
    // Near 0 the tail would cancel against 1.
    float series = 0;
    WAVETILE_UNROLL
    for (int term = 6; term > 0; --term) {
        series = (series + 1.0F / (2 * term + 1)) * (x * x * (-1.0F / term));
    }
    const float far = 1 - 2 * arch::normal_tail(1.414213562F * abs(x));
    if (abs(x) < 0.5F) return 1.128379167F * x * (1 + series);
    return x < 0 ? -far : far;
}

WAVETILE_DEVICE float power(float base, float exponent) {
    if (exponent == 0 || base == 1) return 1;
    const float size = arch::power_of_two(exponent * arch::binary_logarithm(abs(base)));
    if (!(base < 0)) return size;
    if (nearest(exponent) != exponent) return bit_cast<float>(float_nan);
    return nearest(exponent / 2) == exponent / 2 ? size : -size;
}

/// GELU's approximation by tanh is `x * sigmoid` of this.
WAVETILE_DEVICE float gelu_argument(float x) { return 1.595769122F * x * (1 + 0.044715F * x * x); }

WAVETILE_DEVICE float approximate_gelu(float x) {
    const float share = Sigmoid{}(gelu_argument(x));
    return share == 0 ? 0 : x * share;
}

WAVETILE_DEVICE float approximate_gelu_slope(float x) {
    const float slope = sigmoid_slope(gelu_argument(x));
    const float inner = 1.595769122F * (1 + 3 * 0.044715F * x * x);
    return Sigmoid{}(gelu_argument(x)) + (slope == 0 ? 0 : x * slope * inner);
}

}  // namespace wavetile::detail::pointwise
