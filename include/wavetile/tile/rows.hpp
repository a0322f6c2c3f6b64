// Reducing a tile of sums along its rows, and applying the results to it again.
#pragma once

#include "wavetile/arch/lane_exchange.hpp"
#include "wavetile/tile/sum_tile.hpp"

namespace wavetile {

/// A value for each row. It is one column of blocks, all of whose columns are alike, so every lane
/// has the values of the rows in which it holds sums.
template <detail::SumLayout Layout, int rows>
using RowValues = SumTile<Layout, rows, Layout::n>;

namespace detail {

/// The first of a lane's sums in a block that lies in the same row as its `i`th.
template <SumLayout Layout>
WAVETILE_HOST_DEVICE constexpr int first_in_row(int i) {
    int first = i;
    WAVETILE_UNROLL
    for (int j = Layout::sums_per_lane - 1; j >= 0; --j) {
        if (Layout::sum_row(0, j) == Layout::sum_row(0, i)) first = j;
    }
    return first;
}

template <SumLayout Layout, class Sum>
WAVETILE_DEVICE Sum merge_lanes_of_row(Sum value, const auto& merge, CallSite caller) {
    WAVETILE_UNROLL
    for (int distance = 1; distance < arch::exchanging_lanes; distance *= 2) {
        if (Layout::sum_row(distance, 0) != Layout::sum_row(0, 0)) continue;
        const auto words = bit_cast<Array<Word, sizeof(Sum) / 4>>(value);
        value = merge(value, bit_cast<Sum>(arch::exchange(words, distance, caller)));
    }
    return value;
}

}  // namespace detail

/// Folds each row into one value with `merge(a, b)`, which must not depend on the order of its
/// arguments. All lanes of the wave call this together.
template <detail::SumLayout Layout, int rows, int columns>
WAVETILE_DEVICE RowValues<Layout, rows> reduce_rows(const SumTile<Layout, rows, columns>& tile,
                                                    auto merge, CallSite caller = {}) {
    using Sum = typename Layout::Sum;
    RowValues<Layout, rows> results{};
    WAVETILE_UNROLL
    for (int down = 0; down < rows / Layout::m; ++down) {
        auto& result = results.blocks[down][0];
        WAVETILE_UNROLL
        for (int i = 0; i < Layout::sums_per_lane; ++i) {
            Sum value = tile.blocks[down][0][i];
            WAVETILE_UNROLL
            for (int across = 1; across < columns / Layout::n; ++across) {
                value = merge(value, Sum{tile.blocks[down][across][i]});
            }
            const int first = detail::first_in_row<Layout>(i);
            result[first] = first == i ? value : merge(Sum{result[first]}, value);
        }
        WAVETILE_UNROLL
        for (int i = 0; i < Layout::sums_per_lane; ++i) {
            const int first = detail::first_in_row<Layout>(i);
            result[i] = first == i
                            ? detail::merge_lanes_of_row<Layout>(Sum{result[i]}, merge, caller)
                            : Sum{result[first]};
        }
    }
    return results;
}

/// `function` of the corresponding elements of the tiles. Each of `others` is as large as `first`,
/// or is a `RowValues`.
template <detail::SumLayout Layout, int rows, int columns, int... other_columns>
WAVETILE_DEVICE SumTile<Layout, rows, columns> map_tiles(
    auto function, const SumTile<Layout, rows, columns>& first,
    const SumTile<Layout, rows, other_columns>&... others) {
    static_assert(((other_columns == columns || other_columns == Layout::n) && ...),
                  "map_tiles takes tiles of the first one's size, and RowValues");
    using Sum = typename Layout::Sum;
    constexpr int blocks_across = columns / Layout::n;
    SumTile<Layout, rows, columns> result{};
    WAVETILE_UNROLL
    for (int block = 0; block < rows / Layout::m * blocks_across; ++block) {
        const int down = block / blocks_across, across = block % blocks_across;
        WAVETILE_UNROLL
        for (int i = 0; i < Layout::sums_per_lane; ++i) {
            result.blocks[down][across][i] =
                function(Sum{first.blocks[down][across][i]},
                         Sum{others.blocks[down][other_columns == columns ? across : 0][i]}...);
        }
    }
    return result;
}

}  // namespace wavetile
