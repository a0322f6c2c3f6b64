// Copying an operand into the workspace, in a layout that TMA can read.
#pragma once

#include "wavetile/core/vector.hpp"
#include "wavetile/kernel/repack_job.hpp"
#include "wavetile/op/instance/kernel_record.hpp"

namespace wavetile::detail {

struct Repacking {
    /// The same tensor in the workspace. Its `data` is still to be set.
    StridedTensor packed;
    /// From the source.
    AffineMatrix matrix;
    Long pitch = 0;
    Long bytes = 0;
    /// Rows are tiled in runs of this many.
    Long run = 0;
    Long tiles_per_run = 0;

    Long rows() const { return matrix.sides[row_side].length(); }
    Long blocks() const {
        return rows() / max<Long>(run, 1) * tiles_per_run * ceil_div<Long>(pitch, repack_tile);
    }
    bool is_possible() const {
        return bytes > 0 && max(rows(), pitch) <= largest_index && blocks() <= 1 << 23;
    }
    MatrixOrder source_order() const {
        const bool is_by_rows = matrix.sides[column_side].axes[0].step.offset() <=
                                matrix.sides[row_side].axes[0].step.offset();
        return is_by_rows ? MatrixOrder::row_major : MatrixOrder::column_major;
    }

    RepackJob job(const void* strided_data, void* packed_data) const {
        return {
            .strided = {strided_data, MatrixMap::of(matrix)},
            .packed = packed_data,
            .pitch = static_cast<int>(pitch),
            .tiles_across = FastDivisor::of(static_cast<int>(ceil_div<Long>(pitch, repack_tile))),
            .tiles_per_run = FastDivisor::of(static_cast<int>(tiles_per_run))};
    }
};

/// The dimension that a kernel reading in `order` needs contiguous goes innermost, padded to 16
/// bytes. The others keep their order, and one that is broadcast stays so.
WAVETILE_NOINLINE inline Repacking plan_repacking(const StridedTensor& source, MatrixOrder order,
                                                  int element_bytes) {
    const int innermost = source.contiguous_dimensions[order == MatrixOrder::row_major ? 0 : 1];
    Repacking repacking{.packed = source, .matrix = {}};
    repacking.pitch =
        round_up<Long>(source.lengths[innermost], widest_access_bytes / element_bytes);
    repacking.packed.strides[innermost] = 1;
    repacking.matrix.sides[column_side] = {
        1, {{{source.lengths[innermost], {{source.strides[innermost]}}}}}};
    AffineSide& rows = repacking.matrix.sides[row_side];
    Long size = repacking.pitch;
    for (int dimension = StridedTensor::rank - 1; dimension >= 0; --dimension) {
        if (dimension == innermost || source.strides[dimension] == 0) continue;
        rows.axes[rows.count++] = {source.lengths[dimension], {{source.strides[dimension]}}};
        repacking.packed.strides[dimension] = size;
        size *= source.lengths[dimension];
    }
    repacking.matrix.simplify();
    repacking.bytes = source.is_empty() ? 0 : size * element_bytes;
    repacking.run = repacking.rows();
    repacking.tiles_per_run = ceil_div<Long>(repacking.run, repack_tile);
    return repacking;
}

/// For the way back, of a result that a kernel has written row-major.
inline Repacking plan_unpacking(const StridedTensor& destination, int element_bytes) {
    Repacking unpacking = plan_repacking(destination, MatrixOrder::row_major, element_bytes);
    const int farthest_shift = unpack_tile_rows(element_bytes) - repack_tile - 1;
    unpacking.run = unpacking.matrix.sides[row_side].axes[0].length;
    unpacking.tiles_per_run = ceil_div<Long>(unpacking.run + farthest_shift, repack_tile);
    return unpacking;
}

}  // namespace wavetile::detail
