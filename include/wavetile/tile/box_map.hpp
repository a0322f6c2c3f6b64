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

    WAVETILE_HOST_DEVICE constexpr BoxCoordinates move(BoxCoordinates from, int index) const {
        // The usual case needs no division.
        if (has_one_axis) {
            WAVETILE_UNROLL
            for (int i = 0; i < from.size(); ++i) from[i] += index * steps[0][i];
            return from;
        }
        const auto digits = indexer.split<max_axes>(index).digits;
        WAVETILE_UNROLL
        for (int axis = 0; axis < max_axes; ++axis) {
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

    WAVETILE_HOST_DEVICE constexpr BoxCoordinates at(int batch, int row) const {
        return sides[row_side].move(sides[batch_side].move(origin, batch), row);
    }

    WAVETILE_HOST_DEVICE constexpr BoxCoordinates at(int batch, int row, int column) const {
        return sides[column_side].move(at(batch, row), column);
    }
};

}  // namespace wavetile::detail
