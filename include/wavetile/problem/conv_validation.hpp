// Whether a convolution problem makes sense.
#pragma once

#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/validation.hpp"

namespace wavetile {

namespace detail {

// Literals, because a status does not copy its text.
#define WAVETILE_ELEMENT_NAMES(field) \
    {field "[0]", field "[1]", field "[2]", field "[3]", field "[4]"}
struct ConvFieldNames {
    using Names = const char* [5];
    const char* in_channels = "in_channels";
    const char* out_channels = "out_channels";
    const char* input_name = "the input";
    const char* output_name = "the output";
    Names input = WAVETILE_ELEMENT_NAMES("input");
    Names filter = WAVETILE_ELEMENT_NAMES("filter");
    Names stride = WAVETILE_ELEMENT_NAMES("stride");
    Names dilation = WAVETILE_ELEMENT_NAMES("dilation");
    Names pad_before = WAVETILE_ELEMENT_NAMES("pad_before");
    Names pad_after = WAVETILE_ELEMENT_NAMES("pad_after");
    Names output_padding = WAVETILE_ELEMENT_NAMES("output_padding");
    Names output = WAVETILE_ELEMENT_NAMES("output()");
    Names input_strides = WAVETILE_ELEMENT_NAMES("input_strides");
    Names filter_strides = WAVETILE_ELEMENT_NAMES("filter_strides");
    Names output_strides = WAVETILE_ELEMENT_NAMES("output_strides");
};
inline constexpr ConvFieldNames conv_fields;
/// For a transposed convolution, which is checked as its adjoint.
inline constexpr ConvFieldNames adjoint_fields{
    .in_channels = "out_channels",
    .out_channels = "in_channels",
    .input_name = "the output",
    .output_name = "the input",
    .input = WAVETILE_ELEMENT_NAMES("output()"),
    .output = WAVETILE_ELEMENT_NAMES("input"),
    .input_strides = WAVETILE_ELEMENT_NAMES("output_strides"),
    .output_strides = WAVETILE_ELEMENT_NAMES("input_strides")};
#undef WAVETILE_ELEMENT_NAMES

void check_window(FirstFailure& check, const auto& problem, int axis) {
    check.range(conv_fields.filter[axis], problem.filter[axis], 1, int_max);
    check.range(conv_fields.stride[axis], problem.stride[axis], 1, int_max);
    check.range(conv_fields.dilation[axis], problem.dilation[axis], 1, int_max);
    check.range(conv_fields.pad_before[axis], problem.pad_before[axis], 0, int_max);
    check.range(conv_fields.pad_after[axis], problem.pad_after[axis], 0, int_max);
}

template <int rank>
WAVETILE_NOINLINE Status validate_axes(const ConvProblem<rank>& problem,
                                       const ConvFieldNames& fields) {
    FirstFailure check;
    for (int axis = 0; axis < rank; ++axis) {
        check.range(fields.input[axis], problem.input[axis], 0);
        check_window(check, problem, axis);
        if (!check.status()) break;
        const Long padded =
            problem.pad_before[axis] + problem.input[axis] + problem.pad_after[axis];
        const Long reach = problem.dilation[axis] * (problem.filter[axis] - 1) + 1;
        if (reach > padded) {
            return Status::invalid("{} is {} and spans {}, more than the padded input's {}",
                                   fields.filter[axis], problem.filter[axis], reach, padded);
        }
    }
    return check.status();
}

template <int rank>
WAVETILE_NOINLINE Status validate_sizes(const ConvProblem<rank>& problem,
                                        const ConvFieldNames& fields) {
    FirstFailure check;
    Long input = 1, filter = 1, output = 1;
    check.grow(input, "batch", problem.batch, fields.input_name);
    check.grow(input, fields.in_channels, problem.in_channels, fields.input_name);
    check.grow(filter, fields.in_channels, problem.in_channels / problem.groups, "the filter");
    check.grow(filter, fields.out_channels, problem.out_channels, "the filter");
    check.grow(output, "batch", problem.batch, fields.output_name);
    check.grow(output, fields.out_channels, problem.out_channels, fields.output_name);
    const auto output_lengths = problem.output();
    for (int axis = 0; axis < rank; ++axis) {
        check.grow(input, fields.input[axis], problem.input[axis], fields.input_name);
        check.grow(filter, fields.filter[axis], problem.filter[axis], "the filter");
        check.grow(output, fields.output[axis], output_lengths[axis], fields.output_name);
    }
    return check.status();
}

template <class Tensor>
WAVETILE_NOINLINE Status validate_strides(const Tensor& tensor, const ConvFieldNames::Names& fields,
                                          const char* name, bool is_written) {
    constexpr int rank = decltype(tensor.lengths)::size();
    FirstFailure check;
    for (int i = 0; i < rank; ++i) {
        Long reach = max<Long>(tensor.lengths[i] - 1, 1);
        check.range(fields[i], tensor.strides[i], 0);
        check.grow(reach, fields[i], tensor.strides[i], name);
    }
    if (!check.status() || !is_written) return check.status();
    const int culprit = overlapping_dimension(tensor.lengths.begin(), tensor.strides.begin(), rank);
    if (culprit < 0) return {};
    return Status::invalid("{} is {}, which makes elements of {} overlap", fields[culprit],
                           tensor.strides[culprit], name);
}

template <int rank>
WAVETILE_NOINLINE Status validate_convolution(const ConvProblem<rank>& problem,
                                              ConvDirection direction,
                                              const ConvFieldNames& fields) {
    FirstFailure check;
    check.range("batch", problem.batch, 0);
    check.range(fields.in_channels, problem.in_channels, 0);
    check.range(fields.out_channels, problem.out_channels, 0);
    check.range("groups", problem.groups, 1);
    WAVETILE_TRY(check.status());
    const bool inputs_divide = problem.in_channels % problem.groups == 0;
    if (!inputs_divide || problem.out_channels % problem.groups != 0) {
        return Status::invalid("groups is {}, which does not divide {} ({})", problem.groups,
                               inputs_divide ? fields.out_channels : fields.in_channels,
                               inputs_divide ? problem.out_channels : problem.in_channels);
    }
    WAVETILE_TRY(validate_axes(problem, fields));
    WAVETILE_TRY(validate_sizes(problem, fields));

    // Packed strides are always sound, so either order will do.
    constexpr ChannelOrder order = ChannelOrder::channels_last;
    WAVETILE_TRY(validate_strides(problem.input_tensor(order), fields.input_strides,
                                  fields.input_name, direction == ConvDirection::backward_data));
    WAVETILE_TRY(validate_strides(problem.filter_tensor(order), fields.filter_strides, "the filter",
                                  direction == ConvDirection::backward_weight));
    return validate_strides(problem.output_tensor(order), fields.output_strides, fields.output_name,
                            direction == ConvDirection::forward);
}

}  // namespace detail

/// Operations call this themselves. The direction says which tensor is written, and so must not
/// overlap itself.
template <int rank>
Status validate(const ConvProblem<rank>& problem,
                ConvDirection direction = ConvDirection::forward) {
    return detail::validate_convolution(problem, direction, detail::conv_fields);
}

}  // namespace wavetile
