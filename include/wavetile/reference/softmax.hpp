// The definitions of softmax, its logarithm and their gradients. Each problem must be valid.
#pragma once

#include "wavetile/problem/group_problems.hpp"
#include "wavetile/reference/groups.hpp"

namespace wavetile::reference {

namespace detail {

/// The relative error of `exp(x)` for `x <= 0`, until it underflows.
inline double exponential_error(double x) { return unit * (4 + 2 * min(-x, 100.0)); }

}  // namespace detail

inline Definition softmax_forward(const SoftmaxProblem& problem, const Elements& x) {
    struct Total {
        double largest;
        double sum;
        double relative_error;
    };
    const detail::Reader input{x, problem.shape};
    const detail::GroupTable<Total> totals(
        problem.shape, problem.axes, [&](const detail::Members& members) {
            double largest = -HUGE_VAL;
            members.for_each([&](const Position& at) { largest = max(largest, input(at)); });
            double own_errors = 0;
            const Estimate sum = detail::sum_of(members, [&](const Position& at) {
                const double term = std::exp(input(at) - largest);
                own_errors += term * detail::exponential_error(input(at) - largest);
                return term;
            });
            return Total{largest, sum.value, (sum.error + own_errors) / sum.value};
        });
    return {problem.output(), [input, totals, problem](const Position& at) {
                const Total& total = totals[at];
                const double below = input(at) - total.largest;
                if (problem.is_logarithmic) {
                    const double y = below - std::log(total.sum);
                    return Estimate{y, total.relative_error + 4 * detail::unit * (1 - y)};
                }
                const double y = std::exp(below) / total.sum;
                return Estimate{y, y * (total.relative_error + detail::exponential_error(below)) +
                                       detail::least_float};
            }};
}

inline Definition softmax_backward(const SoftmaxProblem& problem, const Elements& y,
                                   const Elements& dy) {
    const detail::Reader output{y, problem.output()};
    const detail::Reader gradient{dy, problem.output()};
    const detail::GroupTable<Estimate> sums(
        problem.shape, problem.axes, [&](const detail::Members& members) {
            return detail::sum_of(members, [&](const Position& at) {
                return problem.is_logarithmic ? gradient(at) : gradient(at) * output(at);
            });
        });
    return {problem.shape, [output, gradient, sums, problem](const Position& at) {
                const double chance = problem.is_logarithmic ? std::exp(output(at)) : output(at);
                const double own = problem.is_logarithmic ? gradient(at) : chance * gradient(at);
                const double shared = chance * sums[at].value;
                const double rounding =
                    detail::exponential_error(problem.is_logarithmic ? -std::abs(output(at)) : 0);
                return Estimate{own - shared,
                                std::abs(chance) * sums[at].error + rounding * std::abs(shared) +
                                    2 * detail::unit * std::abs(own) +
                                    detail::least_float * (1 + std::abs(sums[at].value))};
            }};
}

}  // namespace wavetile::reference
