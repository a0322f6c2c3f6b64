// What an operation knows about its views before it sees a problem. Kernels are chosen from this.
#pragma once

#include "wavetile/core/matrix_order.hpp"
#include "wavetile/tensor/affine_matrix.hpp"

namespace wavetile::detail {

struct OperandTraits {
    /// The side along which lanes should go.
    MatrixOrder order = MatrixOrder::row_major;
    /// Whether that side is contiguous in the operation's layout, for a vector's length or more.
    bool is_contiguous = true;
    MatrixShape shape{};
    /// The order in which TMA would read it, after repacking if need be.
    MatrixOrder boxed_order = MatrixOrder::row_major;
    /// Whether repacking could make it row-major, which `wgmma` needs of all but 16-bit types.
    bool can_be_row_major = true;
};

/// What a direct kernel would compute for the operation.
enum class StencilKind { none, convolution, filter_gradient };

struct OperationTraits {
    OperandTraits a;
    OperandTraits b;
    MatrixOrder output_order = MatrixOrder::row_major;
    MatrixShape output_shape{};
    /// Whether the largest tile of the staged main loop is 256x128, rather than 128x256.
    bool prefers_tall_tiles = false;
    /// Whether the largest default tile of the TMA main loop has a cluster. On an H100 one makes
    /// most convolutions about 1% slower.
    bool prefers_clusters = true;
    StencilKind stencil = StencilKind::none;

    /// As a kernel with `Tiling::repacks_output` sees it.
    constexpr OperationTraits with_output_repacked(bool is_repacked) const {
        OperationTraits traits = *this;
        if (is_repacked) traits.output_order = MatrixOrder::row_major;
        return traits;
    }

    /// Operands are ordered so that the output is contiguous along n, unless the user asks
    /// otherwise.
    constexpr bool is_swapped(bool swap_operands) const {
        return (output_order == MatrixOrder::column_major) != swap_operands;
    }

    constexpr OperationTraits swapped(bool should_swap) const {
        if (!should_swap) return *this;
        return {.a = b,
                .b = a,
                .output_order = transposed(output_order),
                .output_shape = transposed(output_shape),
                .prefers_tall_tiles = !prefers_tall_tiles,
                .prefers_clusters = prefers_clusters};
    }
};

}  // namespace wavetile::detail
