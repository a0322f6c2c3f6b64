// Turns a convolution's arguments into the library's problem.
#include "workload/conv_shape.hpp"

#include <algorithm>
#include <utility>

#include "host/failure.hpp"
#include "wavetile/problem/conv_transpose_problem.hpp"

namespace wavetile::profiler {
namespace {

template <int rank>
ConvProblem<rank> ordinary_problem(const ConvShape& shape) {
    std::vector<Renaming> renamings;
    const auto take = [&](const std::string& field, const Argument& argument) {
        renamings.push_back({.field = field, .argument = argument.name});
        return argument.value;
    };
    const auto take_axes = [&](const std::string& field, Argument ConvAxis::* member) {
        typename ConvProblem<rank>::Axes values{};
        for (int axis = 0; axis < rank; ++axis) {
            values[axis] = take(field + "[" + std::to_string(axis) + "]", shape.axes[axis].*member);
        }
        return values;
    };
    const auto fill = [&](auto problem) {
        problem.batch = take("batch", shape.batch);
        problem.in_channels = take("in_channels", shape.in_channels);
        problem.out_channels = take("out_channels", shape.out_channels);
        problem.groups = take("groups", shape.groups);
        problem.input = take_axes("input", &ConvAxis::input);
        problem.filter = take_axes("filter", &ConvAxis::filter);
        problem.stride = take_axes("stride", &ConvAxis::stride);
        problem.dilation = take_axes("dilation", &ConvAxis::dilation);
        problem.pad_before = take_axes("pad_before", &ConvAxis::pad_before);
        problem.pad_after = take_axes("pad_after", &ConvAxis::pad_after);
        return problem;
    };

    if (shape.is_transposed) {
        ConvTransposeProblem<rank> transposed = fill(ConvTransposeProblem<rank>{});
        transposed.output_padding = take_axes("output_padding", &ConvAxis::output_padding);
        check(validate(transposed), renamings);
        return transposed.adjoint();
    }
    const ConvProblem<rank> problem = fill(ConvProblem<rank>{});
    check(validate(problem), renamings);
    return problem;
}

/// Leaves `strides` at zero if the layout comes to the same as `packed`, which keeps the problem
/// on the library's fast kernels.
void lay_out(std::span<Long> strides, TensorLayout layout, std::span<const Long> lengths,
             std::span<const Long> packed) {
    Long next_stride = 1;
    const auto place = [&](std::size_t dimension) {
        strides[dimension] = next_stride;
        next_stride *= std::max<Long>(lengths[dimension], 1);
    };
    if (layout == TensorLayout::batch_last) place(0);
    if (layout == TensorLayout::channels_last) place(1);
    for (std::size_t dimension = lengths.size() - 1; dimension >= 2; --dimension) place(dimension);
    if (layout != TensorLayout::channels_last) place(1);
    if (layout != TensorLayout::batch_last) place(0);
    if (is_same_layout(lengths, strides, packed)) std::fill(strides.begin(), strides.end(), 0);
}

template <int rank>
void set_problem(ConvWorkload& conv, const ConvShape& shape) {
    TensorLayout input_layout = shape.input_layout, output_layout = shape.output_layout;
    if (shape.is_transposed) std::swap(input_layout, output_layout);
    conv.order = input_layout == TensorLayout::channels_last ? ChannelOrder::channels_last
                                                             : ChannelOrder::channels_first;
    ConvProblem<rank> problem = ordinary_problem<rank>(shape);
    const auto input = problem.input_tensor(conv.order);
    const auto filter = problem.filter_tensor(conv.order);
    const auto output = problem.output_tensor(conv.order);
    lay_out(problem.input_strides, input_layout, input.lengths, input.strides);
    lay_out(problem.filter_strides, shape.filter_layout, filter.lengths, filter.strides);
    lay_out(problem.output_strides, output_layout, output.lengths, output.strides);
    conv.problem = problem;
}

}  // namespace

ConvWorkload conv_workload(const ConvShape& shape, ConvDirection direction,
                           const ElementTypes& types) {
    ConvWorkload conv{.direction = direction, .types = types};
    if (shape.is_transposed && direction != ConvDirection::backward_weight) {
        conv.direction = direction == ConvDirection::forward ? ConvDirection::backward_data
                                                             : ConvDirection::forward;
    }
    switch (shape.axes.size()) {
        case 1: set_problem<1>(conv, shape); break;
        case 2: set_problem<2>(conv, shape); break;
        default: set_problem<3>(conv, shape); break;
    }
    check_valid(conv);
    return conv;
}

bool is_same_layout(std::span<const Long> lengths, std::span<const Long> first,
                    std::span<const Long> second) {
    for (std::size_t dimension = 0; dimension < lengths.size(); ++dimension) {
        if (lengths[dimension] > 1 && first[dimension] != second[dimension]) return false;
    }
    return true;
}

}  // namespace wavetile::profiler
