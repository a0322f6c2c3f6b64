// The fast way out of the asynchronous kernel: a wave lays its 16-bit results out in LDS, a box at
// a time, and TMA stores them. It serves where the output is a tiled tensor map and the epilogue
// reads nothing but the sum.
//
// Narrowed results take half the registers that sums do. So a wave holds them, starts its next
// tile, and sends them off while the matrix cores work.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async_layout.hpp"
#include "wavetile/tile/lds_tile.hpp"

namespace wavetile::detail {

/// Boxes for which `spare_registers` leaves no room are sent at once.
template <class Sums, class Extras, int spare_registers>
class BoxStore {
    using Element = typename Extras::Element;
    using Box = LdsTile<Element, output_box_lines, box_row_bytes / 2>;
    static_assert(2 * Box::bytes == async_patch_bytes,
                  "the patch holds one box to fill and one in flight");
    /// A lane's share of a box, as it gives it to `store_matrices`: 16 columns at a time.
    using Results = Array<Array<Word, 4>, Box::columns / 16>;

    static constexpr int boxes_across = Sums::columns / Box::columns;
    static constexpr int boxes = Sums::blocks_down * boxes_across;
    static constexpr int held_boxes =
        min<int>(boxes, max<int>(spare_registers * sizeof(Word) / sizeof(Results), 1));
    static constexpr int first_held_box = boxes - held_boxes;

public:
    WAVETILE_DEVICE BoxStore(const BoxMap& map, Byte* patch) : map_(map), patch_(patch) {}

    /// `corner` is the wave's in the output, in elements. Nothing may be held yet.
    WAVETILE_DEVICE void take(const Sums& sums, const Extras& extras, const TilePosition& corner) {
        corner_ = corner;
        next_box_ = 0;
        WAVETILE_UNROLL
        for (int i = 0; i < first_held_box; ++i) {
            send([&](const Box& box) { write(box, narrow(sums, i, extras)); });
        }
        WAVETILE_UNROLL
        for (int i = 0; i < held_boxes; ++i) {
            held_[i] = narrow(sums, first_held_box + i, extras);
        }
    }

    /// Spreads the held boxes over a tile's steps. All blocks finish their tiles together, and
    /// their stores would otherwise hold up their loads.
    WAVETILE_DEVICE void send_if_due(int step, int steps) {
        if (next_box_ < boxes && step >= (next_box_ - first_held_box) * (steps / held_boxes)) {
            send_held();
        }
    }

    WAVETILE_DEVICE void send_the_rest() {
        WAVETILE_NO_UNROLL
        while (next_box_ < boxes) send_held();
    }

    /// Before the patch is put to another use, and before the kernel ends.
    WAVETILE_DEVICE void drain() {
        if (arch::elect_one()) arch::wait_until_stores_have_read<0>();
        arch::wave_barrier();
    }

    /// Tells the compiler that the registers were free up to here.
    WAVETILE_DEVICE void forget_results() { held_ = {}; }

private:
    WAVETILE_DEVICE static Results narrow(const Sums& sums, int box, const Extras& extras) {
        Results results{};
        WAVETILE_UNROLL
        for (int part = 0; part < results.size(); ++part) {
            // Two of the 16x8 blocks.
            const int first_block = box % boxes_across * (Box::columns / 8) + 2 * part;
            Array<float, 8> values{};
            WAVETILE_UNROLL
            for (int i = 0; i < 8; ++i) {
                const auto sum = sums.blocks[box / boxes_across][first_block + i / 4][i % 4];
                values[i] = apply(extras.functor, sum, typename Extras::Inputs{});
            }
            results[part] = arch::narrow_all<Element>(values).words;
        }
        return results;
    }

    /// Any inputs are absent, or this path would not have been chosen.
    template <class... Ts>
    WAVETILE_DEVICE static float apply(const auto& functor, auto sum, Inputs<Ts...>) {
        return static_cast<float>(functor(sum, SumOf<Ts>{}...));
    }

    WAVETILE_DEVICE void send_held() {
        send([&](const Box& box) { write_held(box, Iota<held_boxes>{}); });
    }

    /// Registers cannot be indexed at run time, so each box has its own branch.
    template <int... all>
    WAVETILE_DEVICE void write_held(const Box& box, Sequence<all...>) const {
        ((next_box_ == first_held_box + all ? write(box, held_[all]) : void()), ...);
    }

    WAVETILE_DEVICE static void write(const Box& box, const Results& results) {
        const int lane = arch::lane_index<arch::warp_size>();
        WAVETILE_UNROLL
        for (int part = 0; part < results.size(); ++part) {
            arch::store_matrices(box.at(lane % 16, part * 16 + lane / 16 * 8), results[part]);
        }
    }

    WAVETILE_DEVICE void send(auto fill) {
        Byte* memory = patch_ + half_of_patch_ * Box::bytes;
        half_of_patch_ ^= 1;
        if (arch::elect_one()) arch::wait_until_stores_have_read<1>();
        arch::wave_barrier();
        fill(Box(memory));
        arch::publish_to_async_units();
        arch::wave_barrier();

        const int row = Sums::output_row(next_box_ / boxes_across * Sums::block_rows);
        const BoxCoordinates at =
            map_.sides[column_side].move(map_.at(corner_.batch, corner_.row + row),
                                         corner_.column + next_box_ % boxes_across * Box::columns);
        if (arch::elect_one()) arch::store_box(memory, map_.tensor_map, map_.mode, at);
        ++next_box_;
    }

    const BoxMap& map_;
    Byte* patch_;
    TilePosition corner_{};
    int next_box_ = boxes;
    int half_of_patch_ = 0;
    Array<Results, held_boxes> held_{};
};

}  // namespace wavetile::detail
