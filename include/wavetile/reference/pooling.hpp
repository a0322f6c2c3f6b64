// The definitions of pooling and its gradient. Each problem must be valid.
#pragma once

#include "wavetile/problem/window_problems.hpp"
#include "wavetile/reference/groups.hpp"

namespace wavetile::reference {

namespace detail {

template <int rank>
struct PoolWindows {
    PoolProblem<rank> problem;
    Reader x;

    /// The real elements of an output's window.
    Members window_of(const Position& output) const {
        Members window{output, {.rank = rank + 2, .lengths = {1, 1}}};
        for (int axis = 0; axis < rank; ++axis) {
            const Long start = start_of(output, axis);
            window.origin[axis + 2] = max<Long>(start, 0);
            window.extent.lengths[axis + 2] =
                min(start + problem.window[axis], problem.input[axis]) - window.origin[axis + 2];
        }
        return window;
    }

    /// The outputs whose windows have an input element. They are found by trying each tap.
    Members covering(const Position& input) const {
        Members outputs{input, {.rank = rank + 2, .lengths = {1, 1}}};
        for (int axis = 0; axis < rank; ++axis) {
            for (Long tap = 0; tap < problem.window[axis]; ++tap) {
                const Long start = input[axis + 2] + problem.pad_before[axis] - tap;
                if (start < 0 || start % problem.stride[axis] != 0) continue;
                if (start / problem.stride[axis] >= output_lengths[axis]) continue;
                outputs.origin[axis + 2] = start / problem.stride[axis];
                ++outputs.extent.lengths[axis + 2];
            }
        }
        return outputs;
    }

    Position winner_of(const Position& output) const {
        const Members window = window_of(output);
        Position winner = window.origin;
        double largest = x(winner);
        window.for_each([&](const Position& at) {
            const double value = x(at);
            if (std::isnan(largest) || value <= largest) return;
            largest = value;
            winner = at;
        });
        return winner;
    }

    double divisor_of(const Position& output) const {
        return static_cast<double>(problem.mode == PoolMode::average ? window_of(output).size()
                                                                     : problem.taps());
    }

    Long start_of(const Position& output, int axis) const {
        return output[axis + 2] * problem.stride[axis] - problem.pad_before[axis];
    }

    Array<Long, rank> output_lengths = problem.output();
};

/// A lane adds a whole window by itself, one term after another.
template <class Term>
Estimate window_sum_of(const Members& window, const Term& term) {
    const Estimate sum = sum_of(window, term);
    return {sum.value, sum.error * 2};
}

}  // namespace detail

template <int rank>
Definition pool_forward(const PoolProblem<rank>& problem, const Elements& x) {
    const detail::PoolWindows<rank> windows{problem, {x, problem.input_shape()}};
    return {problem.output_shape(), [windows](const Position& at) {
                if (windows.problem.mode == PoolMode::max) {
                    return Estimate{windows.x(windows.winner_of(at))};
                }
                const Estimate sum = detail::window_sum_of(windows.window_of(at), windows.x);
                const double divisor = windows.divisor_of(at);
                return Estimate{sum.value / divisor, sum.error / divisor};
            }};
}

template <int rank>
Definition pool_winners(const PoolProblem<rank>& problem, const Elements& x) {
    const detail::PoolWindows<rank> windows{problem, {x, problem.input_shape()}};
    return {problem.output_shape(), [windows](const Position& at) {
                const Position winner = windows.winner_of(at);
                Long tap = 0;
                for (int axis = 0; axis < rank; ++axis) {
                    tap = tap * windows.problem.window[axis] + winner[axis + 2] -
                          windows.start_of(at, axis);
                }
                return Estimate{static_cast<double>(tap)};
            }};
}

/// It finds the winners from `x` for itself.
template <int rank>
Definition pool_backward(const PoolProblem<rank>& problem, const Elements& x, const Elements& dy) {
    const detail::PoolWindows<rank> windows{problem, {x, problem.input_shape()}};
    const detail::Reader gradient{dy, problem.output_shape()};
    return {problem.input_shape(), [windows, gradient](const Position& at) {
                return detail::window_sum_of(windows.covering(at), [&](const Position& output) {
                    if (windows.problem.mode != PoolMode::max) {
                        return gradient(output) / windows.divisor_of(output);
                    }
                    return windows.winner_of(output) == at ? gradient(output) : 0;
                });
            }};
}

}  // namespace wavetile::reference
