// One wave's tile of sums, in its registers.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/arch/matrix_instruction.hpp"
#include "wavetile/arch/thread.hpp"

namespace wavetile {

/// The results of one wave's multiplies: a grid of blocks, each the size of one matrix instruction.
/// `Layout` is that instruction, and decides which lane holds which sum.
///
/// Rows of blocks are `row_step` apart in the output. That is more than a block's height only under
/// `wgmma`, where the rows of a warpgroup's waves alternate.
template <detail::SumLayout Layout, int row_count, int column_count, int row_step = Layout::m>
struct SumTile {
    static_assert(row_count % Layout::m == 0 && column_count % Layout::n == 0,
                  "a wave's tile must be a whole number of matrix instructions");
    using Sum = typename Layout::Sum;
    static constexpr int rows = row_count;
    static constexpr int columns = column_count;
    static constexpr int wave_size = Layout::wave_size;
    static constexpr int block_rows = Layout::m;
    static constexpr int blocks_down = rows / Layout::m;
    static constexpr int blocks_across = columns / Layout::n;
    /// This many rows are next to each other in the output.
    static constexpr int adjacent_rows = row_step == Layout::m ? rows : Layout::m;

    Array<Array<typename Layout::Sums, blocks_across>, blocks_down> blocks;

    WAVETILE_DEVICE static SumTile zeros() {
        SumTile tile{};
        WAVETILE_UNROLL
        for (int i = 0; i < blocks_down * blocks_across; ++i) {
            detail::arch::keep_start_apart(tile.blocks[i / blocks_across][i % blocks_across]);
        }
        return tile;
    }

    WAVETILE_DEVICE static SumTile filled(Sum value) {
        SumTile tile{};
        tile.update([value](int /*row*/, int /*column*/, Sum /*sum*/) { return value; });
        return tile;
    }

    /// Replaces each of the lane's sums by `function(row, column, sum)`.
    WAVETILE_DEVICE void update(auto function) {
        const int lane = arch::lane_index<wave_size>();
        WAVETILE_UNROLL
        for (int block = 0; block < blocks_down * blocks_across; ++block) {
            const int down = block / blocks_across, across = block % blocks_across;
            WAVETILE_UNROLL
            for (int i = 0; i < Layout::sums_per_lane; ++i) {
                blocks[down][across][i] = function(down * Layout::m + Layout::sum_row(lane, i),
                                                   across * Layout::n + Layout::sum_column(lane, i),
                                                   Sum{blocks[down][across][i]});
            }
        }
    }

    /// Calls `visit(lane, row, column)` for every element, on the host.
    static constexpr void for_each_holder(auto visit) {
        for (int block = 0; block < blocks_down * blocks_across; ++block) {
            for (int each = 0; each < wave_size * Layout::sums_per_lane; ++each) {
                const int lane = each % wave_size, i = each / wave_size;
                visit(lane, block / blocks_across * Layout::m + Layout::sum_row(lane, i),
                      block % blocks_across * Layout::n + Layout::sum_column(lane, i));
            }
        }
    }

    /// How far below the tile's first row this one lies in the output.
    WAVETILE_HOST_DEVICE static constexpr int output_row(int row) {
        return row / Layout::m * row_step + row % Layout::m;
    }

    /// Calls `visit(row, column, sum)` on the lane's sums within a part of the tile, with positions
    /// counted from that part's corner. The part is whole blocks.
    template <int first_row = 0, int first_column = 0, int part_rows = rows,
              int part_columns = columns>
    WAVETILE_DEVICE void for_each(int lane, auto visit) const {
        WAVETILE_UNROLL
        for (int row = 0; row < part_rows; row += Layout::m) {
            WAVETILE_UNROLL
            for (int column = 0; column < part_columns; column += Layout::n) {
                const auto& block =
                    blocks[(first_row + row) / Layout::m][(first_column + column) / Layout::n];
                WAVETILE_UNROLL
                for (int i = 0; i < Layout::sums_per_lane; ++i) {
                    visit(row + Layout::sum_row(lane, i), column + Layout::sum_column(lane, i),
                          Sum{block[i]});
                }
            }
        }
    }
};

}  // namespace wavetile
