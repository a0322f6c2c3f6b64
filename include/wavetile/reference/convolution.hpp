// The definition of a convolution, in its three directions.
#pragma once

#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/reference/operation.hpp"

namespace wavetile::reference {

namespace detail {

struct ConvAxis {
    Long input;
    Long filter;
    Long output;
    Long stride;
    Long dilation;
    Long pad_before;
    bool flip_filter;

    Long input_position(Long position, Long tap) const {
        return position * stride + tap * dilation - pad_before;
    }
    /// The filter element that a tap uses, and equally the tap that uses a filter element.
    Long flipped(Long tap) const { return flip_filter ? filter - 1 - tap : tap; }
};

/// A convolution of any rank, with no template.
struct ConvDefinition {
    ConvDirection direction;
    Shape input;
    Shape filter;
    Shape output;
    Long inputs_per_group;
    Long outputs_per_group;
    Array<ConvAxis, 3> axes{};

    const Shape& first() const {
        return direction == ConvDirection::backward_data ? output : input;
    }
    const Shape& second() const {
        return direction == ConvDirection::backward_weight ? output : filter;
    }
    const Shape& result() const {
        if (direction == ConvDirection::forward) return output;
        return direction == ConvDirection::backward_data ? input : filter;
    }

    /// The terms of one position and tap: a run over channels, or over the batch.
    Terms terms_across(Long count, Long channel) const {
        if (direction == ConvDirection::forward) {
            const Long first_channel = channel / outputs_per_group * inputs_per_group;
            return {.first_offset = input.offset_of({count, first_channel}),
                    .second_offset = filter.offset_of({channel, 0}),
                    .runs = {Run{inputs_per_group, input.strides[1], filter.strides[1]}}};
        }
        if (direction == ConvDirection::backward_data) {
            const Long first_channel = channel / inputs_per_group * outputs_per_group;
            return {.first_offset = output.offset_of({count, first_channel}),
                    .second_offset = filter.offset_of({first_channel, channel % inputs_per_group}),
                    .runs = {Run{outputs_per_group, output.strides[1], filter.strides[0]}}};
        }
        const Long group = count / outputs_per_group;
        return {.first_offset = input.offset_of({0, group * inputs_per_group + channel}),
                .second_offset = output.offset_of({0, count}),
                .runs = {Run{input.lengths[0], input.strides[0], output.strides[0]}}};
    }

    /// Calls `visit` with the positions in the two inputs of each pair that reaches `at`.
    template <class Visit>
    void for_each_pair(const ConvAxis& axis, Long at, Visit visit) const {
        if (direction == ConvDirection::backward_weight) {
            for (Long position = 0; position < axis.output; ++position) {
                const Long source = axis.input_position(position, axis.flipped(at));
                if (is_within(source, axis.input)) visit(source, position);
            }
            return;
        }
        for (Long tap = 0; tap < axis.filter; ++tap) {
            if (direction == ConvDirection::forward) {
                const Long source = axis.input_position(at, tap);
                if (is_within(source, axis.input)) visit(source, axis.flipped(tap));
            } else {
                const Long position = (at - axis.input_position(0, tap)) / axis.stride;
                if (is_within(position, axis.output) && axis.input_position(position, tap) == at) {
                    visit(position, axis.flipped(tap));
                }
            }
        }
    }

    Terms operator()(const Coordinates& at) const {
        Terms terms = terms_across(at[0], at[1]);
        for (int dimension = 2; dimension < input.rank; ++dimension) {
            // The pairs solve a linear equation within bounds, so they are equally spaced.
            Run run{.count = 0};
            Long first_start = 0;
            Long second_start = 0;
            for_each_pair(axes[dimension - 2], at[dimension], [&](Long in_first, Long in_second) {
                if (run.count == 0) {
                    first_start = in_first * first().strides[dimension];
                    second_start = in_second * second().strides[dimension];
                } else if (run.count == 1) {
                    run.first_step = in_first * first().strides[dimension] - first_start;
                    run.second_step = in_second * second().strides[dimension] - second_start;
                }
                ++run.count;
            });
            terms.first_offset += first_start;
            terms.second_offset += second_start;
            terms.runs[dimension - 1] = run;
        }
        return terms;
    }

    Long reduction_length() const {
        Long length = direction == ConvDirection::forward         ? inputs_per_group
                      : direction == ConvDirection::backward_data ? outputs_per_group
                                                                  : input.lengths[0];
        for (int i = 2; i < input.rank; ++i) length *= second().lengths[i];
        return length;
    }
};

template <class Tensor>
Shape shape_of_tensor(const Tensor& tensor) {
    Shape shape{.rank = tensor.lengths.size()};
    for (int i = 0; i < shape.rank; ++i) {
        shape.lengths[i] = tensor.lengths[i];
        shape.strides[i] = tensor.strides[i];
    }
    return shape;
}

}  // namespace detail

/// The inputs are, forward: input and filter; backward data: output gradient and filter; backward
/// weight: input and output gradient. `problem` must be valid.
template <int rank>
Operation convolution(const ConvProblem<rank>& problem, ConvDirection direction,
                      ChannelOrder order) {
    detail::ConvDefinition definition{
        .direction = direction,
        .input = detail::shape_of_tensor(problem.input_tensor(order)),
        .filter = detail::shape_of_tensor(problem.filter_tensor(order)),
        .output = detail::shape_of_tensor(problem.output_tensor(order)),
        .inputs_per_group = problem.in_channels / problem.groups,
        .outputs_per_group = problem.out_channels / problem.groups};
    for (int axis = 0; axis < rank; ++axis) {
        definition.axes[axis] = {.input = problem.input[axis],
                                 .filter = problem.filter[axis],
                                 .output = problem.output()[axis],
                                 .stride = problem.stride[axis],
                                 .dilation = problem.dilation[axis],
                                 .pad_before = problem.pad_before[axis],
                                 .flip_filter = problem.flip_filter};
    }
    return {.first = definition.first(),
            .second = definition.second(),
            .output = definition.result(),
            .reduction_length = definition.reduction_length(),
            .terms_of = definition};
}

}  // namespace wavetile::reference
