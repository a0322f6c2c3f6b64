// Reductions, softmax and the norms. Each works on groups: the elements that differ only on the
// reduced axes. Both directions of a layer take the forward problem.
#pragma once

#include "wavetile/core/reduction.hpp"
#include "wavetile/problem/tensor_shape.hpp"

namespace wavetile {

struct ReduceProblem {
    TensorShape input;
    /// It has length 1 on the axes that are reduced, as `input.reduced(axes)` has.
    TensorShape output;
    Reduction reduction = Reduction::sum;
};

namespace detail {

constexpr TensorShape with_strides(TensorShape shape, const TensorShape::Dimensions& strides) {
    if (!(strides == TensorShape::Dimensions{})) shape.strides = strides;
    return shape;
}

}  // namespace detail

struct SoftmaxProblem {
    /// Of the input and its gradient.
    TensorShape shape;
    AxisSet axes;
    bool is_logarithmic = false;
    /// Of the output and its gradient. All zeros means the input's.
    TensorShape::Dimensions output_strides{};

    constexpr TensorShape output() const { return detail::with_strides(shape, output_strides); }
};

enum class BatchNormMode {
    spatial,         ///< Statistics for each channel.
    per_activation,  ///< Statistics for each channel of each pixel.
};

struct BatchNormProblem {
    /// Batch, channel and then any other axes.
    TensorShape shape;
    BatchNormMode mode = BatchNormMode::spatial;
    float epsilon = 1e-5F;
    /// The batch's share in the new running mean and variance.
    float momentum = 0.1F;
    TensorShape::Dimensions output_strides{};

    constexpr TensorShape output() const { return detail::with_strides(shape, output_strides); }
    constexpr AxisSet axes() const {
        return mode == BatchNormMode::spatial ? AxisSet{1}.others(shape.rank) : AxisSet{0};
    }
    /// Of the scale, the bias, their gradients and every statistic.
    constexpr TensorShape statistics() const { return shape.reduced(axes()); }
};

enum class NormKind {
    layer,  ///< `(x - mean) / sqrt(variance + epsilon)`
    rms,    ///< `x / sqrt(mean of x * x + epsilon)`
};

struct LayerNormProblem {
    TensorShape shape;
    AxisSet axes;
    NormKind kind = NormKind::layer;
    float epsilon = 1e-5F;
    TensorShape::Dimensions output_strides{};

    constexpr TensorShape output() const { return detail::with_strides(shape, output_strides); }
    /// Of the mean and the inverse deviation.
    constexpr TensorShape statistics() const { return shape.reduced(axes); }
    /// Of the scale, the bias and their gradients.
    constexpr TensorShape parameters() const { return shape.reduced(axes.others(shape.rank)); }
};

WAVETILE_NOINLINE inline Status validate(const ReduceProblem& problem) {
    const auto& [input, output, reduction] = problem;
    WAVETILE_TRY(validate(input, "input"));
    WAVETILE_TRY(detail::validate_output(output, "output"));
    if (input.rank != output.rank) {
        return Status::invalid("output has {} axes, but input has {}", output.rank, input.rank);
    }
    for (int axis = 0; axis < input.rank; ++axis) {
        if (output.lengths[axis] == 1 || output.lengths[axis] == input.lengths[axis]) continue;
        return Status::invalid("output has length {} on axis {}, but must have 1 or the input's {}",
                               output.lengths[axis], axis, input.lengths[axis]);
    }
    return {};
}

namespace detail {

WAVETILE_NOINLINE inline Status check_groups(const TensorShape& shape, const TensorShape& output,
                                             AxisSet axes, float epsilon = 0) {
    WAVETILE_TRY(validate_output(shape, "shape"));
    WAVETILE_TRY(validate_output(output, "the output"));
    if (!(epsilon >= 0)) return Status::invalid("epsilon must be at least 0");
    return axes.check_within(shape.rank);
}

}  // namespace detail

inline Status validate(const SoftmaxProblem& problem) {
    return detail::check_groups(problem.shape, problem.output(), problem.axes);
}

inline Status validate(const BatchNormProblem& problem) {
    if (problem.shape.rank == 0 || problem.shape.rank == 1) {
        return Status::invalid("shape has {} axes, but needs a batch and channels",
                               problem.shape.rank);
    }
    if (!(problem.momentum >= 0 && problem.momentum <= 1)) {
        return Status::invalid("momentum must be from 0 to 1");
    }
    return detail::check_groups(problem.shape, problem.output(), problem.axes(), problem.epsilon);
}

inline Status validate(const LayerNormProblem& problem) {
    return detail::check_groups(problem.shape, problem.output(), problem.axes, problem.epsilon);
}

}  // namespace wavetile
