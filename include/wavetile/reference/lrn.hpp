// The definitions of local response normalisation and its gradient. Each problem must be valid.
#pragma once

#include "wavetile/problem/window_problems.hpp"
#include "wavetile/reference/groups.hpp"

namespace wavetile::reference {

namespace detail {

struct LocalResponses {
    LrnProblem problem;
    Reader x;

    Members around(const Position& centre, Long before, Long after) const {
        Members window{centre, {.rank = 4, .lengths = Position::filled(1)}};
        for (int axis = 1; axis < 4; ++axis) {
            if ((axis == 1) != (problem.region == LrnRegion::across_channels)) continue;
            window.origin[axis] = max<Long>(centre[axis] - before, 0);
            window.extent.lengths[axis] =
                min(centre[axis] + after + 1, x.shape.lengths[axis]) - window.origin[axis];
        }
        return window;
    }

    double weight() const { return problem.alpha / static_cast<double>(problem.taps()); }

    double scale(const Position& at) const {
        const auto square = [&](const Position& tap) { return x(tap) * x(tap); };
        return problem.k +
               weight() *
                   sum_of(around(at, (problem.size - 1) / 2, problem.size / 2), square).value;
    }

    /// Relative, of a power of the scale.
    double error_of(double scale) const {
        return (1 + problem.beta) *
               (2 * summing_error(problem.taps()) + 4 * unit * std::abs(std::log2(scale)));
    }
};

}  // namespace detail

inline Definition lrn_forward(const LrnProblem& problem, const Elements& x) {
    const detail::LocalResponses responses{problem, {x, problem.shape()}};
    return {problem.shape(), [responses](const Position& at) {
                const double scale = responses.scale(at);
                const double y = responses.x(at) * std::pow(scale, -responses.problem.beta);
                return Estimate{y, std::abs(y) * responses.error_of(scale) + detail::least_float};
            }};
}

/// It works from `x` alone. Its tolerance allows for a kernel that reads `y`, rounded to `x`'s
/// type.
inline Definition lrn_backward(const LrnProblem& problem, const Elements& x, const Elements& dy) {
    const detail::LocalResponses responses{problem, {x, problem.shape()}};
    const detail::Reader gradient{dy, problem.shape()};
    return {problem.shape(), [responses, gradient](const Position& at) {
                const LrnProblem& layer = responses.problem;
                const ElementType& type = *responses.x.elements.type;
                const double storing = detail::epsilon(type.stored_mantissa_bits) / 2;
                double sum = 0;
                double sum_error = 0;
                responses.around(at, layer.size / 2, (layer.size - 1) / 2)
                    .for_each([&](const Position& other) {
                        const double scale = responses.scale(other);
                        const double y = responses.x(other) * std::pow(scale, -layer.beta);
                        sum += gradient(other) * y / scale;
                        sum_error += std::abs(gradient(other)) / scale *
                                     max(std::abs(y), type.smallest_normal) *
                                     (storing + 2 * responses.error_of(scale));
                    });
                const double scale = responses.scale(at);
                const double own = gradient(at) * std::pow(scale, -layer.beta);
                const double factor = 2 * responses.weight() * layer.beta * responses.x(at);
                return Estimate{own - factor * sum, std::abs(own) * responses.error_of(scale) +
                                                        std::abs(factor) * sum_error +
                                                        detail::least_float};
            }};
}

}  // namespace wavetile::reference
