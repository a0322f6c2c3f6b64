// Windows: a tile-sized opening that slides along the rows of a matrix in global memory. Columns
// past the matrix's end, and padding, read as zero. Rows past its end hold values of no meaning.
//
// `seek(column)` places a window, and returns how many calls of `load_and_advance` may follow
// before it must be placed again.
#pragma once

#include "wavetile/arch/buffer.hpp"
#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/arch/issue_order.hpp"
#include "wavetile/tile/global_matrix.hpp"
#include "wavetile/tile/register_tile.hpp"

namespace wavetile::detail {

/// Which tile of rows a window shows, and which lane is looking.
struct WindowStart {
    int batch;
    int first_row;
    LaneOrigin lane;
};

/// A row past the end repeats the last. A flag to mask it would cost AMD two scalar registers a
/// row.
template <class Offset, MatrixShape shape, CopyPlan plan>
WAVETILE_DEVICE auto place_row(const MatrixMap& map, int row) {
    auto place = map.template place<Offset, shape, row_side>(
        min(row, map.rows() - (plan.by_rows() ? 1 : plan.vector)));
    place.is_inside = true;
    return place;
}

/// The fast window. Only the wave's common base address has 64 bits, and it moves with the window,
/// so the tensor may be of any size. The lanes' offsets and masks are worked out in `seek`, and
/// hold for as long as the window stays within one run of the innermost axis (one tap of a
/// convolution). Until then a step costs no vector arithmetic at all.
template <class T, CopyPlan plan, MatrixShape shape>
class NearWindow {
public:
    using Tile = RegisterTile<T, plan>;

    WAVETILE_DEVICE NearWindow(const GlobalMatrix& matrix, Affine /*view*/,
                               const WindowStart& start)
        : map_(matrix.map),
          lane_column_(start.lane.column),
          step_bytes_(static_cast<UnsignedLong>(map_.sides[column_side].strides[0]) * plan.columns *
                      sizeof(T)) {
        const auto batch = map_.template place<UnsignedLong, shape, batch_side>(start.batch);
        const auto first = map_.template place<UnsignedLong, shape, row_side>(start.first_row);
        // The base lies below the tile, because some offsets from its first element are negative.
        constexpr Word head_room = near_window_reach / sizeof(T);
        row_base_ = arch::offset_by(static_cast<const T*>(matrix.data),
                                    batch.offset + first.offset - head_room);
        const Place from_base{.offset = head_room - static_cast<Word>(first.offset),
                              .positions = batch.positions,
                              .is_inside = true};
        int first_row = start.first_row + start.lane.row;
        // Then all lanes have the same rows, which would be too many for AMD's scalar registers.
        if constexpr (plan.lanes_down() == 1) first_row = arch::in_vector_register(first_row);
        WAVETILE_UNROLL
        for (int i = 0; i < Tile::row_loads; ++i) {
            const int row = first_row + i * Tile::rows_per_pass;
            rows_[i] = from_base + place_row<Word, shape, plan>(map_, row);
        }
    }

    WAVETILE_DEVICE int seek(int first_column) {
        const MatrixMap& map = (&map_)[zero()];
        const SideMap& side = map.sides[column_side];
        const auto first = map.template split<shape, column_side>(first_column);
        const auto first_offset = first.template dot<UnsignedLong>(side.strides);
        base_ = arch::BufferBase(arch::offset_by(row_base_, first_offset));
        WAVETILE_UNROLL
        for (int j = 0; j < Tile::column_loads; ++j) {
            const int index = (first_column + lane_column_ + j) ^ zero();
            Place column = map.template place<Word, shape, column_side>(index);
            column.offset -= static_cast<Word>(first_offset);
            WAVETILE_UNROLL
            for (int i = 0; i < Tile::row_loads; ++i) {
                const Place element = rows_[i] + column;
                const Word offset =
                    map.contains(element) ? element.offset * Word{sizeof(T)} : arch::masked_offset;
                byte_offsets_[i][j] = is_large_map ? arch::in_vector_register(offset) : offset;
            }
            if constexpr (is_large_map) arch::hold_order();
        }
        // Unsigned, so that the division is one shift.
        const auto rest_of_run =
            static_cast<Word>(max(side.steady_run - first.digits[0], plan.columns));
        return static_cast<int>(rest_of_run / plan.columns);
    }

    WAVETILE_DEVICE void load_and_advance(Tile& tile, CallSite caller = {}) {
        WAVETILE_UNROLL
        for (int i = 0; i < Tile::row_loads; ++i) {
            WAVETILE_UNROLL
            for (int j = 0; j < Tile::column_loads; ++j) {
                tile.loads[i][j] =
                    arch::buffer_load<plan.vector, T>(base_, byte_offsets_[i][j], caller);
            }
        }
        base_.advance(step_bytes_);
    }

private:
    using Place = detail::Place<Word, shape.bounds>;
    /// Whether `seek` uses more of the map than AMD's scalar registers can hold at once.
    static constexpr bool is_large_map =
        shape.column_axes > 3 ||
        (shape.column_axes > 1 && !plan.by_rows() && (shape.bounds > 0 || Tile::load_count > 4));

    /// Opaque for a large map, so that the compiler cannot hoist `seek`'s arithmetic out of a loop.
    WAVETILE_DEVICE static int zero() { return is_large_map ? arch::fresh_zero() : 0; }

    const MatrixMap& map_;
    int lane_column_;
    UnsignedLong step_bytes_;
    const T* row_base_;
    arch::BufferBase base_;
    Array<Place, Tile::row_loads> rows_;
    Array<Array<Word, Tile::column_loads>, Tile::row_loads> byte_offsets_{};
};

/// The window that can show anything: it locates every load afresh, in 64 bits. `View` is `Affine`,
/// or any descriptor, in which case the map gives only the lengths.
template <class T, CopyPlan plan, MatrixShape shape, class View = Affine>
class FarWindow {
public:
    using Tile = RegisterTile<T, plan>;

    WAVETILE_DEVICE FarWindow(const GlobalMatrix& matrix, const View& view,
                              const WindowStart& start)
        : matrix_(matrix), view_(view), start_(start) {
        if constexpr (is_affine) {
            const Place batch = place<batch_side>(matrix.map, start.batch);
            WAVETILE_UNROLL
            for (int i = 0; i < Tile::row_loads; ++i) {
                rows_[i] = batch + place_row<UnsignedLong, shape, plan>(matrix.map, row(i));
            }
        }
    }

    WAVETILE_DEVICE int seek(int first_column) {
        column_ = first_column + start_.lane.column;
        if constexpr (shape.column_axes > 3) column_ = arch::in_vector_register(column_);
        return int_max;
    }

    WAVETILE_DEVICE void load_and_advance(Tile& tile, CallSite caller = {}) {
        // AMD's scalar registers could not hold two such maps throughout a loop.
        const GlobalMatrix& matrix = (&matrix_)[shape.column_axes > 1 ? arch::fresh_zero() : 0];
        WAVETILE_UNROLL
        for (int j = 0; j < Tile::column_loads; ++j) {
            const Place column = is_affine ? place<column_side>(matrix.map, column_ + j) : Place{};
            WAVETILE_UNROLL
            for (int i = 0; i < Tile::row_loads; ++i) {
                const Location<Long> location = locate(matrix.map, i, j, column);
                const T* address =
                    arch::offset_by(static_cast<const T*>(matrix.data), location.offset);
                tile.loads[i][j] = {};
                if (location.is_valid) {
                    tile.loads[i][j] =
                        arch::load<arch::Space::global, plan.vector>(address, caller);
                }
            }
        }
        column_ += plan.columns;
    }

private:
    static constexpr bool is_affine = OneOf<View, Affine>;
    using Place = detail::Place<UnsignedLong, shape.bounds>;

    template <Side side>
    WAVETILE_DEVICE static Place place(const MatrixMap& map, int index) {
        return map.template place<UnsignedLong, shape, side>(index);
    }

    WAVETILE_DEVICE int row(int i) const {
        return start_.first_row + start_.lane.row + i * Tile::rows_per_pass;
    }

    WAVETILE_DEVICE Location<Long> locate(const MatrixMap& map, int i, int j,
                                          const Place& column) const {
        if constexpr (is_affine) {
            const Place element = rows_[i] + column;
            return {static_cast<Long>(element.offset), map.contains(element)};
        } else {
            if (row(i) >= map.rows() || column_ + j >= map.columns()) {
                return {0, false};
            }
            return locate_element(view_, start_.batch, row(i), column_ + j);
        }
    }

    const GlobalMatrix& matrix_;
    const View& view_;
    WindowStart start_;
    int column_ = 0;
    Array<Place, Tile::row_loads> rows_{};
};

}  // namespace wavetile::detail
