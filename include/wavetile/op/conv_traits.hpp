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
    const bool is_last = order == ChannelOrder::channels_last;

    if (direction == ConvDirection::backward_weight) {
        const MatrixOrder along = is_last ? column_major : row_major;
        return {.a = {along, is_last, transposed(pixels), column_major, false},
                .b = {along, is_last, patches, column_major, false},
                .output_shape = filter,
                .prefers_clusters = false,
                .stencil = is_last ? StencilKind::filter_gradient : StencilKind::none};
    }
    OperationTraits traits{.a = {is_last ? row_major : column_major, is_last, patches},
                           .b = {row_major, true, filter},
                           .output_order = is_last ? row_major : column_major,
                           .output_shape = pixels,
                           .prefers_clusters = false,
                           .stencil = is_last ? StencilKind::convolution : StencilKind::none};
    if (direction == ConvDirection::backward_data) {
        traits.b = {column_major, is_last, filter, column_major};
        traits.prefers_tall_tiles = is_last;
    }
    return traits;
}

}  // namespace wavetile::detail
