// The definitions of the activations and their gradients.
#pragma once

#include <numbers>

#include "wavetile/reference/definition.hpp"

namespace wavetile::reference {

struct Activation {
    enum class Kind { relu, clamp, leaky_relu, elu, sigmoid, tanh, softplus, gelu, silu };

    Kind kind = Kind::relu;
    /// `LeakyRelu::slope` or `Elu::alpha`.
    double factor = 0;
    /// For `Kind::clamp`.
    double low = 0;
    double high = 0;
};

namespace detail {

struct Tangent {
    double value;
    double slope;
};

inline Tangent tangent_of(const Activation& activation, double x) {
    const auto sigmoid = [](double t) { return 1 / (1 + std::exp(-t)); };
    const double factor = activation.factor;
    // At minus infinity, the limit rather than NaN.
    const auto times_x = [x](double weight) { return weight == 0 ? 0 : x * weight; };
    switch (activation.kind) {
        case Activation::Kind::relu: return {x < 0 ? 0 : x, x > 0 ? 1.0 : 0.0};
        case Activation::Kind::clamp:
            return {min(max(x, activation.low), activation.high),
                    activation.low < x && x < activation.high ? 1.0 : 0.0};
        case Activation::Kind::leaky_relu:
            return x > 0 ? Tangent{x, 1} : Tangent{x * factor, factor};
        case Activation::Kind::elu:
            return x > 0 ? Tangent{x, 1} : Tangent{factor * std::expm1(x), factor * std::exp(x)};
        case Activation::Kind::sigmoid: return {sigmoid(x), sigmoid(x) * sigmoid(-x)};
        case Activation::Kind::tanh: return {std::tanh(x), std::pow(std::cosh(x), -2)};
        case Activation::Kind::softplus: return {x > 40 ? x : std::log1p(std::exp(x)), sigmoid(x)};
        case Activation::Kind::gelu: {
            const double below = std::erfc(-x / std::numbers::sqrt2) / 2;
            const double density = std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi);
            return {times_x(below), below + times_x(density)};
        }
        case Activation::Kind::silu:
            return {times_x(sigmoid(x)), sigmoid(x) + times_x(sigmoid(x) * sigmoid(-x))};
    }
    return {};
}

/// `exp(x)` is as sensitive to the rounding of its argument as `x` is large, until it underflows.
inline double activation_error(const Activation& activation, double x, double result) {
    using enum Activation::Kind;
    if (activation.kind == relu || activation.kind == clamp) return 0;
    if (activation.kind == leaky_relu) return unit * std::abs(result);
    const double sensitivity = 4 * min(std::abs(x), 100.0);
    return (8 + sensitivity) * (unit * std::abs(result) + least_float);
}

}  // namespace detail

inline Definition activation_forward(const Activation& activation, const TensorShape& shape,
                                     const Elements& x) {
    return {shape, [activation, input = detail::Reader{x, shape}](const Position& at) {
                const double value = input(at);
                const double y = detail::tangent_of(activation, value).value;
                // The normal distribution's tail is known to an absolute error.
                const double tail = activation.kind == Activation::Kind::gelu
                                        ? 2 * detail::unit * min(std::abs(value), 6.0)
                                        : 0;
                return Estimate{y, detail::activation_error(activation, value, y) + tail};
            }};
}

inline Definition activation_backward(const Activation& activation, const TensorShape& shape,
                                      const Elements& x, const Elements& dy) {
    return {shape, [activation, input = detail::Reader{x, shape},
                    gradient = detail::Reader{dy, shape}](const Position& at) {
                using enum Activation::Kind;
                const double slope = detail::tangent_of(activation, input(at)).slope;
                const bool is_flat = activation.kind == relu || activation.kind == clamp;
                if (is_flat && slope == 0) return Estimate{0};
                // These two slopes are sums that pass through zero.
                const double cancelling =
                    activation.kind == gelu || activation.kind == silu ? 4 * detail::unit : 0;
                const double error = detail::activation_error(activation, input(at), slope);
                return Estimate{gradient(at) * slope,
                                std::abs(gradient(at)) * (error + cancelling)};
            }};
}

}  // namespace wavetile::reference
