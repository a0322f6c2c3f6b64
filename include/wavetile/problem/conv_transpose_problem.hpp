// A transposed convolution's sizes, in the terms that frameworks use.
#pragma once

#include "wavetile/problem/conv_validation.hpp"

namespace wavetile {

/// Input position `p` and tap `t` add to output position `p * stride + t * dilation - pad_before`.
/// The filter's dimensions are input channel, output channel within the group, then the axes.
template <int rank>
struct ConvTransposeProblem {
    using Axes = typename ConvProblem<rank>::Axes;
    using Dimensions = typename ConvProblem<rank>::Dimensions;

    Long batch = 1;
    Long in_channels = 0;
    Long out_channels = 0;
    Long groups = 1;
    Axes input{};
    Axes filter{};
    Axes stride = Axes::filled(1);
    Axes dilation = Axes::filled(1);
    /// Cut from the ends of the output.
    Axes pad_before{};
    Axes pad_after{};
    /// Added to the end of the output. Below the stride.
    Axes output_padding{};
    bool flip_filter = false;
    Dimensions input_strides{};
    Dimensions filter_strides{};
    Dimensions output_strides{};

    // The rest is meaningful only once `validate` has accepted the problem.

    constexpr Axes output() const {
        Axes lengths{};
        for (int axis = 0; axis < rank; ++axis) {
            lengths[axis] = (input[axis] - 1) * stride[axis] + dilation[axis] * (filter[axis] - 1) +
                            1 - pad_before[axis] - pad_after[axis] + output_padding[axis];
        }
        return lengths;
    }

    /// The convolution whose backward-data pass this is. Its other two directions are this one's
    /// gradients.
    constexpr ConvProblem<rank> adjoint() const {
        return {.batch = batch,
                .in_channels = out_channels,
                .out_channels = in_channels,
                .groups = groups,
                .input = output(),
                .filter = filter,
                .stride = stride,
                .dilation = dilation,
                .pad_before = pad_before,
                .pad_after = pad_after,
                .flip_filter = flip_filter,
                .input_strides = output_strides,
                .filter_strides = filter_strides,
                .output_strides = input_strides};
    }
};

template <int rank>
Status validate(const ConvTransposeProblem<rank>& problem) {
    const detail::ConvFieldNames& fields = detail::conv_fields;
    detail::FirstFailure check;
    for (int axis = 0; axis < rank; ++axis) {
        check.range(fields.input[axis], problem.input[axis], 1);
        detail::check_window(check, problem, axis);
        if (!check.status()) break;
        Long reach = problem.input[axis];
        check.grow(reach, fields.stride[axis], problem.stride[axis], "the output");
        check.range(fields.output_padding[axis], problem.output_padding[axis], 0,
                    problem.stride[axis] - 1);
    }
    WAVETILE_TRY(check.status());
    for (int axis = 0; axis < rank; ++axis) {
        if (problem.output()[axis] >= 0) continue;
        return Status::invalid("{} is {} and {} is {}, which cut away more than the whole output",
                               fields.pad_before[axis], problem.pad_before[axis],
                               fields.pad_after[axis], problem.pad_after[axis]);
    }
    return detail::validate_convolution(problem.adjoint(), ConvDirection::backward_data,
                                        detail::adjoint_fields);
}

}  // namespace wavetile
