// Where the elements of a strided tensor lie.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::reference {

inline constexpr int max_rank = 5;

/// In the problem's order, whatever the layout, with zeros past the tensor's rank. Images: batch,
/// channel, axes. Filters: output channel, input channel within the group, axes. Matrices: batch,
/// row, column.
using Coordinates = Array<Long, max_rank>;

struct Shape {
    int rank = 0;
    Coordinates lengths{};
    /// In elements.
    Coordinates strides{};

    Long size() const {
        Long elements = 1;
        for (int i = 0; i < rank; ++i) elements *= lengths[i];
        return elements;
    }

    /// Elements from the first to the last, gaps included.
    Long span() const { return size() == 0 ? 0 : offset_of(coordinates_of(size() - 1)) + 1; }

    /// An index counts elements in the order of their coordinates, the last varying fastest.
    Coordinates coordinates_of(Long index) const {
        Coordinates coordinates{};
        for (int i = rank - 1; i >= 0; --i) {
            coordinates[i] = index % lengths[i];
            index /= lengths[i];
        }
        return coordinates;
    }

    Long index_of(const Coordinates& coordinates) const {
        Long index = 0;
        for (int i = 0; i < rank; ++i) index = index * lengths[i] + coordinates[i];
        return index;
    }

    Long offset_of(const Coordinates& coordinates) const {
        Long offset = 0;
        for (int i = 0; i < rank; ++i) offset += coordinates[i] * strides[i];
        return offset;
    }
};

}  // namespace wavetile::reference
