// Max and average pooling.
#pragma once

#include "wavetile/kernel/layer/window_functions.hpp"
#include "wavetile/op/layer/lower_windows.hpp"
#include "wavetile/problem/window_problems.hpp"

namespace wavetile {

/// The type that holds a winner's place in its window. `i8` has room for 128 taps.
template <class T>
concept PoolIndex = OneOf<T, i8, i32>;

namespace detail {

template <class Index, int rank>
Result<Windows> windows_of(const PoolProblem<rank>& problem, const Index* winners) {
    WAVETILE_TRY(validate(problem));
    constexpr Long most_taps = Long{1} << (8 * sizeof(Index) - 1);
    if (problem.mode == PoolMode::max && winners != nullptr && problem.taps() > most_taps) {
        return Status::invalid("the window has {} taps, so winners must be i32 rather than i8",
                               problem.taps());
    }
    Windows windows = Windows::on_images(problem.batch, problem.channels, problem.order);
    for (int i = 0; i < rank; ++i) {
        windows.axes[i] = Windows::Axis{.input = problem.input[i],
                                        .output = problem.output()[i],
                                        .window = problem.window[i],
                                        .stride = problem.stride[i],
                                        .pad_before = problem.pad_before[i]};
    }
    return windows;
}

template <int rank>
AverageWeight weight_of(const PoolProblem<rank>& problem) {
    return {problem.mode == PoolMode::average ? 0 : static_cast<int>(problem.taps())};
}

}  // namespace detail

template <LayerNumber T, PoolIndex Index = i8, class Kernels = BuiltIn>
struct PoolForward {
    struct Tensors {
        const T* x = nullptr;
        T* y = nullptr;
        /// Optional, and only for `PoolMode::max`. It is laid out like `y`, and gets each winner's
        /// row-major place in its window, padding included. The first NaN wins, and else the first
        /// of the largest.
        Index* winners = nullptr;
    };

    template <int rank>
    static Status run(const PoolProblem<rank>& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        const auto windows = detail::windows_of<Index>(problem, tensors.winners);
        if (!windows) return windows.status();
        const auto x = detail::reading("x", tensors.x, problem.input_shape());
        const auto y = detail::writing("y", tensors.y, problem.output_shape());
        if (problem.mode != PoolMode::max) {
            return detail::run_windows<Kernels, rank>(
                detail::AverageOfWindow<T>{{}, detail::weight_of(problem)}, *windows, {x, y},
                stream);
        }
        return detail::run_windows<Kernels, rank>(
            detail::LargestOfWindow<T, Index>{}, *windows,
            {x, y, detail::writing("winners", tensors.winners, y.shape).optional()}, stream);
    }
};

template <LayerNumber T, PoolIndex Index = i8, class Kernels = BuiltIn>
struct PoolBackward {
    struct Tensors {
        const T* dy = nullptr;
        T* dx = nullptr;
        /// From the forward pass, for `PoolMode::max`.
        const Index* winners = nullptr;
    };

    template <int rank>
    static Status run(const PoolProblem<rank>& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        const auto windows = detail::windows_of<Index>(problem, tensors.winners);
        if (!windows) return windows.status();
        const auto dy = detail::reading("dy", tensors.dy, problem.output_shape());
        const auto dx = detail::writing("dx", tensors.dx, problem.input_shape());
        if (problem.mode != PoolMode::max) {
            return detail::run_windows<Kernels, rank>(
                detail::AverageOfWindowGradient<T>{{}, detail::weight_of(problem)}, *windows,
                {dy, dx}, stream);
        }
        return detail::run_windows<Kernels, rank>(
            detail::LargestOfWindowGradient<T, Index>{}, *windows,
            {dy, detail::reading("winners", tensors.winners, dy.shape), dx}, stream);
    }
};

}  // namespace wavetile
