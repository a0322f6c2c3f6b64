// Pictures of where a tile's or a descriptor's elements are: in which lane, bank or place in
// memory.
#pragma once

#include "wavetile/core/vector.hpp"
#include "wavetile/picture/picture.hpp"
#include "wavetile/tensor/descriptor.hpp"

namespace wavetile {

namespace detail {

inline std::string size_text(Long rows, Long columns) {
    return std::to_string(rows) + " x " + std::to_string(columns);
}

}  // namespace detail

/// The lane that holds each element of a `SumTile`, or the thread that loads each of a
/// `RegisterTile`.
template <class Tile>
Picture picture_of_lanes() {
    Picture picture("The lane of each element, " + detail::size_text(Tile::rows, Tile::columns),
                    Tile::rows, Tile::columns);
    Tile::for_each_holder([&](int lane, int row, int column) {
        picture.at(row, column) = {.number = lane, .group = lane};
    });
    return picture;
}

/// The first bank of each 16 bytes of an `OperandTile` or an `LdsTile`. A read of 16 bytes a lane
/// has no conflict if the lanes of a phase all meet different numbers.
template <class Tile>
Picture picture_of_banks(int banks = 32) {
    constexpr int element_bytes = sizeof(typename Tile::Element);
    constexpr int chunk = widest_access_bytes / element_bytes;
    constexpr int bank_bytes = 4, banks_per_chunk = widest_access_bytes / bank_bytes;
    Picture picture(
        "The first bank of each 16 bytes, " + detail::size_text(Tile::rows, Tile::columns),
        Tile::rows, Tile::columns / chunk);
    for (int row = 0; row < picture.rows(); ++row) {
        for (int column = 0; column < picture.columns(); ++column) {
            const int bank =
                Tile::offset_of(row, column * chunk) * element_bytes / bank_bytes % max(banks, 1);
            picture.at(row, column) = {.number = bank, .group = bank / banks_per_chunk};
        }
    }
    return picture;
}

/// The offset of each element of a matrix, up to `most` rows and columns. Padding is empty.
template <Descriptor Matrix>
Picture picture_of_offsets(const Matrix& matrix, int most = 64) {
    static_assert(Matrix::rank == 2, "a picture has two dimensions: merge the others first");
    const Array<Long, 2> sides = lengths(matrix);
    const auto shown = [&](int side) {
        return static_cast<int>(max<Long>(min<Long>(sides[side], most), 0));
    };
    Picture picture("The offset of each element, " + detail::size_text(sides[0], sides[1]),
                    shown(0), shown(1));
    for (int row = 0; row < picture.rows(); ++row) {
        for (int column = 0; column < picture.columns(); ++column) {
            const auto [offset, is_valid] = locate(matrix, row, column);
            if (is_valid) picture.at(row, column) = {.number = offset, .group = offset};
        }
    }
    return picture;
}

}  // namespace wavetile
