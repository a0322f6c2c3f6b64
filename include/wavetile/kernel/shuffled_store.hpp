// Takes a wave's sums to global memory by way of a small patch of LDS, a piece at a time.
//
// The detour makes stores coalesce, whatever the matrix instruction's layout and the output's
// order. It also leaves a single, rolled copy of the epilogue in the kernel, rather than one for
// each register, which is most of why a kernel compiles in about a second.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/kernel/output_writer.hpp"
#include "wavetile/kernel/staged/staged_layout.hpp"

namespace wavetile::detail {

/// Where a wave's sums belong.
struct WaveCorner {
    Work work;
    /// Within the work's tile.
    int row;
    int column;
};

template <class Sums, GemmInstance instance, class Extras>
class ShuffledStore {
    using Sum = typename Sums::Sum;
    static constexpr ShufflePiece shape =
        ShufflePiece::of(instance, Sums::adjacent_rows, Sums::block_rows, sizeof(Sum));
    static constexpr bool is_transposed = shape.is_transposed;
    static constexpr int piece_rows = shape.rows;
    static constexpr int piece_columns = ShufflePiece::columns;
    static constexpr int pieces_across = Sums::columns / piece_columns;
    static constexpr int pieces = Sums::rows / piece_rows * pieces_across;
    static constexpr int lines = shape.lines();
    static constexpr int run = shape.run();
    static constexpr int pitch = shape.pitch();

public:
    /// Of LDS, for each wave.
    static constexpr int patch_bytes = shape.bytes();

    WAVETILE_DEVICE static void store(const Sums& sums, const WaveCorner& corner,
                                      const Output& output, const Extras& extras,
                                      Byte* patch_memory) {
        auto* patch = reinterpret_cast<Sum*>(patch_memory);
        WAVETILE_NO_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            const int row = corner.row + Sums::output_row(piece / pieces_across * piece_rows);
            const int column = corner.column + piece % pieces_across * piece_columns;
            const Piece place = locate(corner.work, row, column);
            if (place.line >= output.map.rows() || place.column >= output.map.columns()) continue;

            write_to_patch(sums, piece, patch, Iota<pieces>{});
            arch::wave_barrier();
            if (corner.work.slot >= 0) {
                save_partial_sums(patch, place, corner.work.slot, output);
            } else if (instance.output.vector > 1 && output.is_vector) {
                finish<instance.output.vector>(patch, place, output, extras);
            } else {
                finish<1>(patch, place, output, extras);
            }
            arch::wave_barrier();
        }
    }

private:
    static constexpr int tile_rows = instance.m * instance.cluster;
    static constexpr int tile_columns = instance.n;

    /// A piece's corner in the output's map, and its offset within a slot.
    struct Piece {
        int batch;
        int line;
        int column;
        int slot_offset;
    };

    WAVETILE_DEVICE static Piece locate(const Work& work, int row, int column) {
        const int output_row = work.tile.row * tile_rows + row;
        const int output_column = work.tile.column * tile_columns + column;
        if constexpr (is_transposed) {
            return {work.tile.batch, output_column, output_row, column * tile_rows + row};
        } else {
            return {work.tile.batch, output_row, output_column, row * tile_columns + column};
        }
    }

    /// Registers cannot be indexed at run time, so each piece has its own branch.
    template <int... all>
    WAVETILE_DEVICE static void write_to_patch(const Sums& sums, int piece, Sum* patch,
                                               Sequence<all...>) {
        const int lane = arch::lane_index<Sums::wave_size>();
        const auto write = [patch](int row, int column, Sum sum) {
            arch::store<arch::Space::lds>(
                patch + (is_transposed ? column * pitch + row : row * pitch + column),
                bit_cast<Vector<Sum, 1>>(sum));
        };
        const auto write_piece = [&]<int index>(Sequence<index>) {
            sums.template for_each<index / pieces_across * piece_rows,
                                   index % pieces_across * piece_columns, piece_rows,
                                   piece_columns>(lane, write);
            arch::keep_branch_apart<index>();
        };
        ((piece == all ? write_piece(Sequence<all>{}) : void()), ...);
    }

    /// The lanes cover the patch in vectors, each lane keeping to one column.
    template <int width>
    struct Cursor {
        static constexpr int lanes_across = run / width;
        static constexpr int line_step = Sums::wave_size / lanes_across;
        int lane = arch::lane_index<Sums::wave_size>();
        int first_line = lane / lanes_across;
        int column = lane % lanes_across * width;

        WAVETILE_DEVICE Vector<Sum, width> read(const Sum* patch, int line) const {
            return arch::load<arch::Space::lds, width>(patch + line * pitch + column);
        }
    };

    template <int width>
    WAVETILE_DEVICE static void finish(const Sum* patch, const Piece& piece, const Output& output,
                                       const Extras& extras) {
        const Cursor<width> cursor;
        const ColumnWriter<width, instance.output.shape, Extras> writer(
            output, extras, piece.batch, piece.column + cursor.column);
        WAVETILE_NO_UNROLL
        for (int line = cursor.first_line; line < lines; line += cursor.line_step) {
            writer.write(piece.line + line, [&] { return cursor.read(patch, line); });
        }
    }

    WAVETILE_DEVICE static void save_partial_sums(const Sum* patch, const Piece& piece, int slot,
                                                  const Output& output) {
        const Cursor<output_vector> cursor;
        Sum* column = static_cast<Sum*>(output.partial_sums) +
                      Long{slot} * tile_rows * tile_columns + piece.slot_offset + cursor.column;
        WAVETILE_NO_UNROLL
        for (int line = cursor.first_line; line < lines; line += cursor.line_step) {
            arch::store<arch::Space::global>(
                column + line * (is_transposed ? tile_rows : tile_columns),
                cursor.read(patch, line));
        }
    }
};

}  // namespace wavetile::detail
