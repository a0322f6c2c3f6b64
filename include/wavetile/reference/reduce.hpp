// The definition of a reduction.
#pragma once

#include "wavetile/problem/group_problems.hpp"
#include "wavetile/reference/groups.hpp"

namespace wavetile::reference {

namespace detail {

inline Estimate reduction_of(Reduction reduction, const Members& members, const Reader& x) {
    const auto folded = [&](double result, const auto& fold) {
        members.for_each([&](const Position& at) {
            const double value = x(at);
            result = std::isnan(result) || std::isnan(value) ? NAN : fold(result, value);
        });
        return result;
    };
    const auto count = static_cast<double>(members.size());
    switch (reduction) {
        case Reduction::sum: return sum_of(members, x);
        case Reduction::mean: {
            const Estimate sum = sum_of(members, x);
            return {sum.value / count, sum.error / count};
        }
        case Reduction::norm1:
            return sum_of(members, [&](const Position& at) { return std::abs(x(at)); });
        case Reduction::norm2: {
            const double norm =
                std::sqrt(sum_of(members, [&](const Position& at) { return x(at) * x(at); }).value);
            return {norm, summing_error(members.size()) * norm};
        }
        case Reduction::product:
        case Reduction::product_of_nonzeros: {
            const bool skips = reduction == Reduction::product_of_nonzeros;
            const double product =
                folded(1, [&](double a, double b) { return skips && b == 0 ? a : a * b; });
            // Every factor's rounding counts in full, whatever the order.
            return {product, 2 * unit * std::sqrt(count) * std::abs(product) + least_float};
        }
        case Reduction::min: return {folded(HUGE_VAL, min<double>)};
        case Reduction::max: return {folded(-HUGE_VAL, max<double>)};
        case Reduction::absolute_max:
            return {folded(0, [](double a, double b) { return max(a, std::abs(b)); })};
    }
    return {};
}

}  // namespace detail

/// `problem` must be valid.
inline Definition reduce(const ReduceProblem& problem, const Elements& x) {
    AxisSet axes;
    for (int axis = 0; axis < problem.input.rank; ++axis) {
        if (problem.output.lengths[axis] != problem.input.lengths[axis]) axes.add(axis);
    }
    const detail::Reader input{x, problem.input};
    return detail::tabulated(problem.output,
                             {problem.input, axes, [&](const detail::Members& members) {
                                  return detail::reduction_of(problem.reduction, members, input);
                              }});
}

}  // namespace wavetile::reference
