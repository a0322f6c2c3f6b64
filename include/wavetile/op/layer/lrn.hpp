// Local response normalisation. Every tensor has the shape `problem.shape()`, and none may overlap
// an output.
#pragma once

#include "wavetile/kernel/layer/window_functions.hpp"
#include "wavetile/op/layer/lower_windows.hpp"
#include "wavetile/problem/window_problems.hpp"

namespace wavetile {

namespace detail {

/// Both regions have two axes, so that they share their kernels.
inline Windows windows_of(const LrnProblem& problem) {
    const auto axis_of = [&](Long length) {
        return Windows::Axis{.input = length,
                             .output = length,
                             .window = problem.size,
                             .pad_before = (problem.size - 1) / 2};
    };
    if (problem.region == LrnRegion::within_channel) {
        Windows windows = Windows::on_images(problem.batch, problem.channels, problem.order);
        for (int i = 0; i < 2; ++i) windows.axes[i] = axis_of(problem.image[i]);
        return windows;
    }
    // Channels and pixels change places.
    const bool is_deep = problem.order == ChannelOrder::channels_first;
    Windows windows =
        Windows::on_images(problem.batch, problem.image[0] * problem.image[1],
                           is_deep ? ChannelOrder::channels_last : ChannelOrder::channels_first);
    windows.axes[1] = axis_of(problem.channels);
    return windows;
}

inline ResponseSettings settings_of(const LrnProblem& problem) {
    return {problem.alpha / static_cast<float>(problem.taps()), problem.beta, problem.k};
}

}  // namespace detail

template <LayerNumber T, class Kernels = BuiltIn>
struct LrnForward {
    struct Tensors {
        const T* x = nullptr;
        T* y = nullptr;
        /// Optional: it is for the backward pass.
        float* scale = nullptr;
    };

    static Status run(const LrnProblem& problem, const Tensors& tensors, Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        const auto x = detail::reading("x", tensors.x, problem.shape());
        return detail::run_windows<Kernels, 2>(
            detail::LocalResponse<T>{{}, detail::settings_of(problem)}, detail::windows_of(problem),
            {x, x, detail::writing("y", tensors.y, x.shape),
             detail::writing("scale", tensors.scale, x.shape).optional()},
            stream);
    }
};

template <LayerNumber T, class Kernels = BuiltIn>
struct LrnBackward {
    struct Tensors {
        const T* x = nullptr;
        /// These two are from the forward pass.
        const T* y = nullptr;
        const float* scale = nullptr;
        const T* dy = nullptr;
        T* dx = nullptr;
    };

    static Status run(const LrnProblem& problem, const Tensors& tensors, Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        const TensorShape shape = problem.shape();
        const auto dy = detail::reading("dy", tensors.dy, shape);
        const auto scale = detail::reading("scale", tensors.scale, shape);
        return detail::run_windows<Kernels, 2>(
            detail::LocalResponseGradient<T>{{}, detail::settings_of(problem)},
            detail::windows_of(problem),
            {detail::reading("y", tensors.y, shape), dy, scale,
             detail::reading("x", tensors.x, shape), dy, scale,
             detail::writing("dx", tensors.dx, shape)},
            stream);
    }
};

}  // namespace wavetile
