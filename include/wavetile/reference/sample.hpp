// Picks the elements to check when there are too many to check them all.
#pragma once

#include <algorithm>
#include <vector>

#include "wavetile/reference/fill.hpp"
#include "wavetile/reference/shape.hpp"

namespace wavetile::reference::detail {

/// Adds every corner, and the edges between corners: whole, or else `most_per_edge` of each.
inline void add_edges(const Shape& shape, Long most_per_edge, std::vector<Long>& indices) {
    for (int corner = 0; corner < 1 << shape.rank; ++corner) {
        Coordinates start{};
        for (int i = 0; i < shape.rank; ++i) {
            if ((corner >> i & 1) != 0) start[i] = shape.lengths[i] - 1;
        }
        indices.push_back(shape.index_of(start));
        for (int along = 0; along < shape.rank; ++along) {
            if (start[along] != 0) continue;
            const Long step = ceil_div(shape.lengths[along], most_per_edge);
            for (Coordinates at = start; at[along] < shape.lengths[along]; at[along] += step) {
                indices.push_back(shape.index_of(at));
            }
        }
    }
}

/// Faults gather at borders (padding, tails of tiles), so those are drawn more often.
inline Long random_position(Long length, double fraction) {
    constexpr double border_share = 1.0 / 16;
    if (fraction < border_share) return 0;
    if (fraction >= 1 - border_share) return length - 1;
    const double anywhere = (fraction - border_share) / (1 - 2 * border_share);
    return min(static_cast<Long>(anywhere * static_cast<double>(length)), length - 1);
}

/// Sorted, distinct indices: those `required`, the corners and edges, and `count` random draws.
WAVETILE_NOINLINE inline std::vector<Long> sample(const Shape& shape, Long count, UnsignedLong seed,
                                                  std::vector<Long> required) {
    std::vector<Long> indices = std::move(required);
    const Long edges = (Long{shape.rank} << shape.rank) / 2;
    add_edges(shape, max<Long>(count / max<Long>(edges, 1), 1), indices);
    for (Long draw = 0; draw < count; ++draw) {
        Coordinates at{};
        for (int i = 0; i < shape.rank; ++i) {
            at[i] = random_position(shape.lengths[i], random_fraction(seed, draw * max_rank + i));
        }
        indices.push_back(shape.index_of(at));
    }
    std::sort(indices.begin(), indices.end());
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
}

}  // namespace wavetile::reference::detail
