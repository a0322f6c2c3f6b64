// The fast way out of the asynchronous kernel: a wave lays its 16-bit results out in LDS, and TMA
// stores them while the wave goes on to its next tile. It serves where the output is a tiled tensor
// map and the epilogue reads nothing but the sum.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async_layout.hpp"
#include "wavetile/tile/lds_tile.hpp"

namespace wavetile::detail {

template <class Sums, class Extras>
class BoxStore {
    using Element = typename Extras::Element;
    using Box = LdsTile<Element, output_box_lines, box_row_bytes / 2>;
    static constexpr int boxes_across = Sums::columns / Box::columns;
    static_assert(2 * Box::bytes == async_patch_bytes,
                  "the patch holds one box to fill and one in flight");

public:
    /// `row` and `column` are the wave's corner in the output.
    WAVETILE_DEVICE void store(const Sums& sums, const BoxMap& map, const Extras& extras, int batch,
                               int row, int column, Byte* patch) {
        const int lane = arch::lane_index<arch::warp_size>();
        WAVETILE_UNROLL
        for (int down = 0; down < Sums::blocks_down; ++down) {
            const BoxCoordinates line =
                map.at(batch, row + Sums::output_row(down * Sums::block_rows));
            WAVETILE_UNROLL
            for (int across = 0; across < boxes_across; ++across) {
                Byte* memory = patch + next_box_ * Box::bytes;
                next_box_ ^= 1;
                if (arch::elect_one()) arch::wait_until_stores_have_read<1>();
                arch::wave_barrier();
                fill(Box(memory), sums.blocks[down], across, extras, lane);
                arch::publish_to_async_units();
                arch::wave_barrier();
                const BoxCoordinates at =
                    map.sides[column_side].move(line, column + across * Box::columns);
                if (arch::elect_one()) arch::store_box(memory, map.tensor_map, map.mode, at);
            }
        }
    }

    /// Before the patch is put to another use, and before the kernel ends.
    WAVETILE_DEVICE void drain() const {
        if (arch::elect_one()) arch::wait_until_stores_have_read<0>();
        arch::wave_barrier();
    }

private:
    /// Two of the 16x8 blocks at a time.
    WAVETILE_DEVICE static void fill(const Box& box, const auto& blocks, int across,
                                     const Extras& extras, int lane) {
        WAVETILE_UNROLL
        for (int column = 0; column < Box::columns; column += 16) {
            Array<float, 8> results{};
            WAVETILE_UNROLL
            for (int i = 0; i < 8; ++i) {
                const auto sum = blocks[(across * Box::columns + column) / 8 + i / 4][i % 4];
                results[i] = apply(extras.functor, sum, typename Extras::Inputs{});
            }
            arch::store_matrices(box.at(lane % 16, column + lane / 16 * 8),
                                 arch::narrow_all<Element>(results).words);
        }
    }

    /// Any inputs are absent, or this path would not have been chosen.
    template <class... Ts>
    WAVETILE_DEVICE static float apply(const auto& functor, auto sum, Inputs<Ts...>) {
        return static_cast<float>(functor(sum, SumOf<Ts>{}...));
    }

    int next_box_ = 0;
};

}  // namespace wavetile::detail
