// More activations, and the gradients of these and of the stock epilogues. Each works in `float`,
// keeps a NaN, and can also be an epilogue.
#pragma once

#include "wavetile/arch/fast_math.hpp"
#include "wavetile/kernel/epilogue/stock_epilogues.hpp"

namespace wavetile {

namespace detail {

/// `exp(x) - 1` for `x <= 0`. Near 0 the difference would cancel, so a series takes over.
WAVETILE_DEVICE float exp_minus_one(float x) {
    float series = 1.0F / 5040;
    series = series * x + 1.0F / 720;
    series = series * x + 1.0F / 120;
    series = series * x + 1.0F / 24;
    series = series * x + 1.0F / 6;
    series = series * x + 0.5F;
    return x > -0.35F ? series * x * x + x : arch::exponential(x) - 1;
}

/// `log(1 + x)` for `0 <= x <= 1`, as twice the series of `atanh(x / (2 + x))`.
WAVETILE_DEVICE float log_of_one_plus(float x) {
    const float z = x * arch::reciprocal(2 + x);
    float series = 0;
    WAVETILE_UNROLL
    for (int odd = 13; odd > 0; odd -= 2) series = series * (z * z) + 2.0F / odd;
    return series * z;
}

/// `sigmoid(x) * sigmoid(-x)`, which stays accurate where the sigmoid rounds to 1.
WAVETILE_DEVICE float sigmoid_slope(float x) {
    const float small = arch::exponential(-abs(x));
    const float large = arch::reciprocal(1 + small);
    return small * large * large;
}

}  // namespace detail

struct LeakyRelu {
    float slope = 0.01F;
    WAVETILE_DEVICE float operator()(float x) const { return x < 0 ? x * slope : x; }
};

/// `alpha * (exp(x) - 1)` below zero.
struct Elu {
    float alpha = 1;
    WAVETILE_DEVICE float operator()(float x) const {
        return x < 0 ? alpha * detail::exp_minus_one(x) : x;
    }
};

struct Sigmoid {
    WAVETILE_DEVICE float operator()(float x) const {
        return arch::reciprocal(1 + arch::exponential(-x));
    }
};

struct Tanh {
    WAVETILE_DEVICE float operator()(float x) const {
        const float below_one = detail::exp_minus_one(-2 * abs(x));
        return (x < 0 ? below_one : -below_one) * arch::reciprocal(2 + below_one);
    }
};

/// `log(1 + exp(x))`.
struct Softplus {
    WAVETILE_DEVICE float operator()(float x) const {
        return max(x, 0.0F) + detail::log_of_one_plus(arch::exponential(-abs(x)));
    }
};

// The gradient of an activation's input, from the input and the gradient of its output. An overload
// beside a user's own activation gives that a backward form too. Where an activation is flat the
// gradient is 0 whatever `dy` is, and at a corner it is that of the flatter side.

WAVETILE_DEVICE float gradient_of(Relu /*function*/, float x, float dy) { return x > 0 ? dy : 0; }

WAVETILE_DEVICE float gradient_of(Clamp<float> clamp, float x, float dy) {
    return x > clamp.low && x < clamp.high ? dy : 0;
}

WAVETILE_DEVICE float gradient_of(LeakyRelu leaky, float x, float dy) {
    return x > 0 ? dy : dy * leaky.slope;
}

WAVETILE_DEVICE float gradient_of(Elu elu, float x, float dy) {
    return x > 0 ? dy : dy * elu.alpha * arch::exponential(x);
}

WAVETILE_DEVICE float gradient_of(Sigmoid /*function*/, float x, float dy) {
    return dy * detail::sigmoid_slope(x);
}

WAVETILE_DEVICE float gradient_of(Tanh /*function*/, float x, float dy) {
    return dy * 4 * detail::sigmoid_slope(2 * x);
}

WAVETILE_DEVICE float gradient_of(Softplus /*function*/, float x, float dy) {
    return dy * Sigmoid{}(x);
}

WAVETILE_DEVICE float gradient_of(Gelu /*function*/, float x, float dy) {
    const float tail = detail::arch::normal_tail(abs(x));
    const float density = 0.3989422804F * arch::exponential(-0.5F * x * x);
    return dy * ((x < 0 ? tail : 1 - tail) + (density == 0 ? 0 : x * density));
}

WAVETILE_DEVICE float gradient_of(Silu /*function*/, float x, float dy) {
    const float slope = detail::sigmoid_slope(x);
    return dy * (Sigmoid{}(x) + (slope == 0 ? 0 : x * slope));
}

namespace detail {

template <class Activation>
struct GradientOf {
    Activation activation;
    WAVETILE_DEVICE float operator()(float x, float dy) const {
        return gradient_of(activation, x, dy);
    }
};

}  // namespace detail

}  // namespace wavetile
