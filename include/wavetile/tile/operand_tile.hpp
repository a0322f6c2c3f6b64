// An operand's tile in LDS, laid out so that neither a `RegisterTile`'s writes nor any matrix
// instruction's reads meet a bank conflict, on any target.
//
// A row is cut into chunks of 16 bytes, and all the rows' first chunks come first. So a read of one
// chunk from consecutive rows is a read of consecutive addresses, which every chip's phases suit.
// Two shuffles within each 8 rows do the same for the writes.
#pragma once

#include "wavetile/arch/memory.hpp"

namespace wavetile {

/// A view of LDS, which owns no memory. A `TileLoader`'s `Lds` and `rows_from` fill in the last two
/// parameters: `rows_per_lane` is how many adjacent rows one lane writes (a transposing copy's
/// vector, or 1), and `whole_rows` is the height of the tile of which this one is a part.
template <class T, int row_count, int column_count, int rows_per_lane = 1,
          int whole_rows = row_count>
class OperandTile {
public:
    using Element = T;
    static constexpr int rows = row_count;
    static constexpr int columns = column_count;
    static constexpr int bytes = rows * columns * static_cast<int>(sizeof(T));
    static_assert(is_power_of_two(columns) && columns * sizeof(T) >= widest_access_bytes,
                  "an operand tile's row must be a power of two, and at least 16 bytes");
    static_assert(whole_rows % 8 == 0, "an operand tile must have a multiple of 8 rows");

    /// In elements, within the whole tile.
    WAVETILE_HOST_DEVICE static constexpr int offset_of(Word row, Word column) {
        const Word chunk = column / chunk_elements;
        const Word shuffled_row = row ^ shuffle_of_chunk(chunk) ^ shuffle_of_row(row);
        return static_cast<int>((chunk * whole_rows + shuffled_row) * chunk_elements +
                                column % chunk_elements);
    }

    /// `memory` must be aligned to 16 bytes.
    WAVETILE_DEVICE explicit OperandTile(Byte* memory, int first_row = 0)
        : memory_(memory), first_row_(first_row) {}

    /// `count` rows from `first` on, such as one wave's share.
    template <int count>
    WAVETILE_DEVICE auto rows_from(int first) const {
        return OperandTile<T, count, columns, rows_per_lane, whole_rows>(memory_,
                                                                         first_row_ + first);
    }

    /// The element's row is `row + further`. Give as `further` what is known at compile time: it
    /// then becomes part of the instruction, and not of an address register.
    WAVETILE_DEVICE T* at(int row, int column, int further = 0) const {
        const int within_period = further % shuffle_period;
        return reinterpret_cast<T*>(memory_) + offset_of(first_row_ + row + within_period, column) +
               (further - within_period) * chunk_elements;
    }

private:
    static constexpr int chunk_elements = widest_access_bytes / sizeof(T);
    static constexpr int chunks = columns / chunk_elements;
    static constexpr int shuffle_period = 8 * rows_per_lane;

    /// Eight lanes that go along rows cover 4 rows of 2 chunks, 2 of 4, or 1 of 8.
    WAVETILE_HOST_DEVICE static constexpr Word shuffle_of_chunk(Word chunk) {
        return chunks == 2 ? chunk * 4 : chunk % 4 * 2 + chunk / 4 % 2;
    }

    /// Eight lanes that go down a column write every `rows_per_lane`th row.
    WAVETILE_HOST_DEVICE static constexpr Word shuffle_of_row(Word row) {
        return row / max(rows_per_lane, 8) % min(rows_per_lane, 8);
    }

    Byte* memory_;
    int first_row_;
};

}  // namespace wavetile
