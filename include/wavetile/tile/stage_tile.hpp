// An operand's tile in one stage of the asynchronous main loop: the boxes that TMA writes, and the
// descriptors by which `wgmma` reads them.
#pragma once

#include "wavetile/core/matrix_order.hpp"
#include "wavetile/core/tensor_map.hpp"

namespace wavetile::detail {

/// The tile is `rows` by 128 bytes of depth. A row-major one is `rows` lines of 128 bytes, cut into
/// as many boxes as there are blocks to share the loading. A column-major one is square boxes, each
/// with the depth running down it.
struct StageTile {
    int rows;
    int element_bytes;
    MatrixOrder order;
    /// The blocks of a cluster that need this same tile. Each loads its share for all.
    int sharers = 1;

    WAVETILE_HOST_DEVICE constexpr bool is_transposed() const {
        return order == MatrixOrder::column_major;
    }
    WAVETILE_HOST_DEVICE constexpr int depth() const { return box_row_bytes / element_bytes; }
    WAVETILE_HOST_DEVICE constexpr int bytes() const { return rows * box_row_bytes; }
    /// Rows of the matrix in one box. It is also the box's number of lines.
    WAVETILE_HOST_DEVICE constexpr int box_rows() const {
        return is_transposed() ? depth() : rows / sharers;
    }
    WAVETILE_HOST_DEVICE constexpr int box_bytes() const { return box_rows() * box_row_bytes; }
    WAVETILE_HOST_DEVICE constexpr int boxes_per_block() const {
        return rows / box_rows() / sharers;
    }

    /// From one `wgmma`'s 32 bytes of depth to the next one's.
    WAVETILE_HOST_DEVICE constexpr int bytes_per_slice() const {
        return is_transposed() ? 32 / element_bytes * box_row_bytes : 32;
    }
};

}  // namespace wavetile::detail
