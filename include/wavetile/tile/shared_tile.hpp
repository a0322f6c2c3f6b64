// What copies and multiplies need of a tile in LDS, whatever its layout.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile {

/// An `LdsTile` or an `OperandTile`. Each aligned 16 bytes of a row must be contiguous in LDS.
template <class Tile>
concept SharedTile = requires(const Tile tile, int row, int column, int further) {
    Array<int, 2>{Tile::rows, Tile::columns};
    static_cast<typename Tile::Element*>(tile.at(row, column, further));
};

}  // namespace wavetile
