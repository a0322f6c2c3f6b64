// How a group of lanes shares the loading of a tile.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/core/matrix_order.hpp"

namespace wavetile {

/// A `TileLoader`'s template argument. `picture_of_lanes` shows which lane it gives each element.
struct CopyPlan {
    /// The tile's size, in elements.
    int rows;
    int columns;
    /// The lanes that share the tile: usually the whole block.
    int threads;
    int wave_size;
    /// Of the matrix in global memory. Neighbouring lanes follow its contiguous side.
    MatrixOrder order = MatrixOrder::row_major;
    /// Adjacent elements that a lane loads at once: a power of two, and at most 16 bytes.
    int vector = 1;

    WAVETILE_HOST_DEVICE constexpr bool by_rows() const { return order == MatrixOrder::row_major; }

    // The lanes form a grid, `lanes_down` by `lanes_across`, which is laid over the tile
    // `row_loads` times downwards.
    WAVETILE_HOST_DEVICE constexpr int lanes_down() const {
        return by_rows() ? threads / (columns / vector) : gcd(rows / vector, threads);
    }
    WAVETILE_HOST_DEVICE constexpr int lanes_across() const { return threads / lanes_down(); }
    WAVETILE_HOST_DEVICE constexpr int rows_per_pass() const {
        return lanes_down() * (by_rows() ? 1 : vector);
    }
    WAVETILE_HOST_DEVICE constexpr int row_loads() const { return rows / rows_per_pass(); }
    /// A lane of a column-major matrix takes several adjacent columns, so that it can transpose
    /// them in its registers and still write LDS in wide pieces.
    WAVETILE_HOST_DEVICE constexpr int column_loads() const {
        return by_rows() ? 1 : columns / lanes_across();
    }

    WAVETILE_HOST_DEVICE constexpr bool divides_evenly() const {
        if ((by_rows() ? columns : rows) % vector != 0) return false;
        if (by_rows() && threads % (columns / vector) != 0) return false;
        return rows % rows_per_pass() == 0 && columns % lanes_across() == 0;
    }
};

}  // namespace wavetile
