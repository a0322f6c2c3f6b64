// A matrix as Hopper's copy engine sees it: a tensor map, and the arithmetic from a tile's position
// to the coordinates of its boxes.
#pragma once

#include "wavetile/core/tensor_map.hpp"
#include "wavetile/tensor/matrix_map.hpp"

namespace wavetile::detail {

struct BoxSide {
    SideIndexer indexer;
    /// What one step along each axis adds to the coordinates.
    Array<BoxCoordinates, max_axes> steps;
    bool has_one_axis;

    /// The side has at most `axes`.
    template <int axes = max_axes>
    WAVETILE_HOST_DEVICE constexpr BoxCoordinates move(BoxCoordinates from, int index) const {
        // The usual case needs no division.
        if (axes == 1 || has_one_axis) {
            WAVETILE_UNROLL
            for (int i = 0; i < from.size(); ++i) from[i] += index * steps[0][i];
            return from;
        }
        const auto digits = indexer.split<axes>(index).digits;
        WAVETILE_UNROLL
        for (int axis = 0; axis < axes; ++axis) {
            WAVETILE_UNROLL
            for (int i = 0; i < from.size(); ++i) from[i] += digits[axis] * steps[axis][i];
        }
        return from;
    }
};

struct BoxMap {
    TensorMap tensor_map;
    BoxMode mode;
    BoxCoordinates origin;
    /// Indexed by `Side`.
    Array<BoxSide, 3> sides;

    /// For a tiled map, whose sides have no more axes than the matrix's `shape`.
    template <MatrixShape shape>
    WAVETILE_HOST_DEVICE constexpr BoxCoordinates at(int batch, int row, int column) const {
        const BoxCoordinates matrix = sides[batch_side].move<shape.batch_axes>(origin, batch);
        const BoxCoordinates line = sides[row_side].move<shape.row_axes>(matrix, row);
        return sides[column_side].move<shape.column_axes>(line, column);
    }
};

}  // namespace wavetile::detail
