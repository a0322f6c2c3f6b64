// What a convolution's direction and layout say about its views, whatever its sizes.
#pragma once

#include "wavetile/op/operation_traits.hpp"
#include "wavetile/problem/conv_problem.hpp"

namespace wavetile::detail {

/// With the operands in `ConvViews`' order.
constexpr OperationTraits conv_traits(ConvDirection direction, ChannelOrder order, int rank) {
    constexpr MatrixOrder row_major = MatrixOrder::row_major;
    constexpr MatrixOrder column_major = MatrixOrder::column_major;
    const int axes = rank + 1;
    const MatrixShape patches{.row_axes = axes, .column_axes = axes, .bounds = axes - 1};
    const MatrixShape filter{.column_axes = axes};
    const MatrixShape pixels{.row_axes = axes};
    const bool is_channels_last = order == ChannelOrder::channels_last;

    if (direction == ConvDirection::backward_weight) {
        const MatrixOrder image_order = is_channels_last ? column_major : row_major;
        return {.a = {.order = image_order,
                      .is_contiguous = is_channels_last,
                      .shape = transposed(pixels),
                      .boxed_order = column_major,
                      .can_be_row_major = false},
                .b = {.order = image_order,
                      .is_contiguous = is_channels_last,
                      .shape = patches,
                      .boxed_order = column_major,
                      .can_be_row_major = false},
                .output_shape = filter,
                .prefers_clusters = false,
                .stencil = is_channels_last ? StencilKind::filter_gradient : StencilKind::none};
    }
    const MatrixOrder image_order = is_channels_last ? row_major : column_major;
    OperationTraits traits{
        .a = {.order = image_order, .is_contiguous = is_channels_last, .shape = patches},
        .b = {.shape = filter},
        .output_order = image_order,
        .output_shape = pixels,
        .prefers_clusters = false,
        .stencil = is_channels_last ? StencilKind::convolution : StencilKind::none};
    if (direction == ConvDirection::backward_data) {
        traits.b = OperandTraits{.order = column_major,
                                 .is_contiguous = is_channels_last,
                                 .shape = filter,
                                 .boxed_order = column_major};
        traits.prefers_tall_tiles = is_channels_last;
    }
    return traits;
}

}  // namespace wavetile::detail
