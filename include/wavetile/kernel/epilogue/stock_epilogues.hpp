// The epilogues that the library ships. `Chain` joins them, and users' own.
//
// Each works in the type that its arithmetic gives: integer sums stay integers under `Bias<int>`
// and `Relu`, and become floats under `Scale<float>`.
#pragma once

#include "wavetile/arch/special_functions.hpp"
#include "wavetile/kernel/epilogue/epilogue.hpp"

namespace wavetile {

/// Adds a further tensor.
template <class T = SameAsOutput>
struct Add {
    using Inputs = wavetile::Inputs<T>;
    WAVETILE_DEVICE auto operator()(auto value, auto addend) const {
        return detail::add_wrapping<decltype(value + addend)>(value, addend);
    }
};

/// Pass `per_channel(bias)`, `per_column` or `per_row`.
template <class T = SameAsOutput>
using Bias = Add<T>;

/// Pass `like_output(residual)`.
template <class T = SameAsOutput>
using Residual = Add<T>;

template <class Scalar = float>
struct Scale {
    Scalar factor = 1;
    WAVETILE_DEVICE auto operator()(auto value) const { return value * factor; }
};

/// Multiplies by a further tensor, such as the scales of 8-bit operands: `scalar`, `per_row` or
/// `per_column`.
template <class T = float>
struct ScaleBy {
    using Inputs = wavetile::Inputs<T>;
    WAVETILE_DEVICE auto operator()(auto value, auto factor) const { return value * factor; }
};

/// BLAS's `alpha * A * B + beta * C`. As there, a factor of 0 drops its term even if it is NaN, and
/// with `beta` 0 the pointer to C is not used.
template <class Scalar = float, class T = SameAsOutput>
struct AlphaBeta {
    using Inputs = wavetile::Inputs<T>;
    Scalar alpha = 1;
    Scalar beta = 0;

    constexpr bool ignores_input(int /*index*/) const { return beta == 0; }
    WAVETILE_DEVICE auto operator()(auto sum, auto c) const {
        return (alpha == 0 ? 0 : alpha * sum) + beta * c;
    }
};

/// A NaN stays one, here and in the activations below.
template <class Scalar = float>
struct Clamp {
    Scalar low;
    Scalar high;
    WAVETILE_DEVICE auto operator()(auto value) const {
        using Value = decltype(value + low);
        return min<Value>(max<Value>(value, low), high);
    }
};

struct Relu {
    template <class Value>
    WAVETILE_DEVICE Value operator()(Value value) const {
        return max<Value>(value, 0);
    }
};

/// The exact form, `x * Phi(x)`, not the approximation by tanh.
struct Gelu {
    WAVETILE_DEVICE auto operator()(auto value) const {
        const auto x = value * 1.0F;
        const auto tail = detail::arch::normal_tail(abs(x));
        return x < 0 ? (tail == 0 ? 0 : x * tail) : x * (1 - tail);
    }
};

/// `x / (1 + exp(-x))`.
struct Silu {
    WAVETILE_DEVICE auto operator()(auto value) const {
        const auto x = value * 1.0F;
        const auto small = detail::arch::exp_of_negative(-abs(x));
        return (x < 0 ? (small == 0 ? 0 : x * small) : x) / (1 + small);
    }
};

}  // namespace wavetile
