// Pooling and local response normalisation, on packed images. Both directions of a layer take the
// forward problem.
#pragma once

#include "wavetile/problem/tensor_shape.hpp"

namespace wavetile {

enum class PoolMode {
    max,                   ///< Padding never wins.
    average,               ///< Of the window's real elements.
    average_with_padding,  ///< Padding counts as zeros.
};

/// On each axis, output position `p` has the window that starts at `p * stride - pad_before`.
template <int rank>
struct PoolProblem {
    static_assert(rank >= 1 && rank <= 3, "pooling has 1, 2 or 3 spatial dimensions");
    using Axes = Array<Long, rank>;

    Long batch = 1;
    Long channels = 0;
    ChannelOrder order = ChannelOrder::channels_first;
    PoolMode mode = PoolMode::max;
    Axes input{};
    Axes window{};
    Axes stride = Axes::filled(1);
    Axes pad_before{};
    Axes pad_after{};

    // The rest is meaningful only once `validate` has accepted the problem.

    constexpr Axes output() const {
        Axes lengths{};
        for (int axis = 0; axis < rank; ++axis) {
            const Long padded = pad_before[axis] + input[axis] + pad_after[axis];
            lengths[axis] = (padded - window[axis]) / stride[axis] + 1;
        }
        return lengths;
    }
    constexpr Long taps() const {
        Long count = 1;
        for (const Long length : window) count *= length;
        return count;
    }
    constexpr TensorShape input_shape() const { return shape_of(input); }
    constexpr TensorShape output_shape() const { return shape_of(output()); }

private:
    constexpr TensorShape shape_of(const Axes& image) const {
        if constexpr (rank == 1) {
            return TensorShape::images({batch, channels, image[0]}, order);
        } else if constexpr (rank == 2) {
            return TensorShape::images({batch, channels, image[0], image[1]}, order);
        } else {
            return TensorShape::images({batch, channels, image[0], image[1], image[2]}, order);
        }
    }
};

enum class LrnRegion {
    across_channels,  ///< `size` channels of one pixel.
    within_channel,   ///< `size` by `size` pixels of one channel.
};

/// `y = x * scale^-beta`, where `scale = k + alpha * (the window's sum of x * x) / taps()`. The
/// window reaches `(size - 1) / 2` back and `size / 2` on, and has zeros beyond the edges.
struct LrnProblem {
    Long batch = 1;
    Long channels = 0;
    ChannelOrder order = ChannelOrder::channels_first;
    Array<Long, 2> image{};
    LrnRegion region = LrnRegion::across_channels;
    Long size = 5;
    float alpha = 1e-4F;
    float beta = 0.75F;
    float k = 2;

    constexpr Long taps() const { return region == LrnRegion::within_channel ? size * size : size; }
    constexpr TensorShape shape() const {
        return TensorShape::images({batch, channels, image[0], image[1]}, order);
    }
};

namespace detail {

/// Kernels count a padded image's pixels, and a window's taps, in 32 bits.
inline constexpr Long most_window_pixels = int_max;

}  // namespace detail

template <int rank>
WAVETILE_NOINLINE Status validate(const PoolProblem<rank>& problem) {
    constexpr Long most = detail::most_window_pixels;
    detail::FirstFailure checks;
    checks.range("batch", problem.batch, 0);
    checks.range("channels", problem.channels, 0);
    Long pixels = 1;
    for (int axis = 0; axis < rank; ++axis) {
        checks.range("input", problem.input[axis], 1, most);
        checks.range("window", problem.window[axis], 1, most);
        checks.range("stride", problem.stride[axis], 1, most);
        WAVETILE_TRY(checks.status());
        // So that every window has a real element.
        checks.range("pad_before", problem.pad_before[axis], 0, problem.window[axis] - 1);
        checks.range("pad_after", problem.pad_after[axis], 0, problem.window[axis] - 1);
        WAVETILE_TRY(checks.status());
        const Long padded =
            problem.pad_before[axis] + problem.input[axis] + problem.pad_after[axis];
        if (padded < problem.window[axis]) {
            return Status::invalid("window is {} on axis {}, but the padded input is only {}",
                                   problem.window[axis], axis, padded);
        }
        if (padded > most / pixels) {
            return Status::invalid("the padded image has more than {} pixels", most);
        }
        pixels *= padded;
    }
    WAVETILE_TRY(validate(problem.input_shape(), "the input"));
    return validate(problem.output_shape(), "the output");
}

WAVETILE_NOINLINE inline Status validate(const LrnProblem& problem) {
    constexpr Long largest_size = 1 << 15;
    constexpr Long most = detail::most_window_pixels - largest_size;
    detail::FirstFailure checks;
    checks.range("batch", problem.batch, 0);
    checks.range("channels", problem.channels, 0, most);
    for (const Long length : problem.image) checks.range("image", length, 1, most);
    checks.range("size", problem.size, 1, largest_size);
    WAVETILE_TRY(checks.status());
    if (problem.image[0] * problem.image[1] > most) {
        return Status::invalid("the image has more than {} pixels", most);
    }
    if (!(problem.k > 0)) return Status::invalid("k must be more than 0");
    if (!(problem.alpha >= 0)) return Status::invalid("alpha must be at least 0");
    if (!(problem.beta >= 0)) return Status::invalid("beta must be at least 0");
    return validate(problem.shape(), "the input");
}

}  // namespace wavetile
