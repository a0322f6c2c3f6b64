// The plain ways out of a wave's registers: each lane stores its own sums, an element at a time.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/tile/global_matrix.hpp"
#include "wavetile/tile/shared_tile.hpp"
#include "wavetile/tile/sum_tile.hpp"

namespace wavetile {

/// Rounds the sums into a tile of the same size in LDS, from which they can be multiplied again.
template <detail::SumLayout Layout, int rows, int columns, SharedTile Tile>
WAVETILE_DEVICE void store_sums(const SumTile<Layout, rows, columns>& sums, const Tile& tile,
                                CallSite caller = {}) {
    static_assert(Tile::rows == rows && Tile::columns == columns,
                  "the tile in LDS must have the size of the tile of sums");
    sums.for_each(arch::lane_index<Layout::wave_size>(), [&](int row, int column, auto sum) {
        arch::store<arch::Space::lds>(tile.at(row, column),
                                      arch::narrow_all<typename Tile::Element>(Array{sum}), caller);
    });
}

/// Rounds the sums into a matrix, with the tile's corner at (`first_row`, `first_column`), neither
/// of which may be negative. Those past its last row or column are dropped.
template <detail::SumLayout Layout, int rows, int columns, class T>
WAVETILE_DEVICE void store_sums(const SumTile<Layout, rows, columns>& sums,
                                const OutputMatrix<T>& matrix, int first_row, int first_column,
                                int batch = 0, CallSite caller = {}) {
    constexpr detail::MatrixShape plain{};
    const detail::MatrixMap& map = matrix.map;
    const auto start = map.template place<UnsignedLong, plain, detail::batch_side>(batch);
    sums.for_each(arch::lane_index<Layout::wave_size>(), [&](int row, int column, auto sum) {
        const auto place =
            start + map.template place<UnsignedLong, plain, detail::row_side>(first_row + row) +
            map.template place<UnsignedLong, plain, detail::column_side>(first_column + column);
        if (place.is_inside) {
            arch::store<arch::Space::global>(detail::arch::offset_by(matrix.data, place.offset),
                                             arch::narrow_all<T>(Array{sum}), caller);
        }
    });
}

}  // namespace wavetile
