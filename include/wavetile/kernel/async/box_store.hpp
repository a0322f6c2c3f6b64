// The fast way out of the asynchronous kernel, for 16-bit results.
//
// Narrowed results take half the registers that sums do. So a wave holds them, starts its next
// tile, and sends them off while the matrix cores work.
#pragma once

#include "wavetile/kernel/async/box_sender.hpp"

namespace wavetile::detail {

/// Boxes for which `spare_registers` leaves no room are sent at once.
template <class Sums, GemmInstance instance, class Extras, int spare_registers>
class BoxStore {
    using Sender = BoxSender<instance.output.shape>;

    static constexpr int boxes_down = Sums::blocks_down;
    static constexpr int boxes_across = ceil_div<int>(Sums::columns, output_box_columns);
    /// They are numbered downwards first.
    static constexpr int boxes = boxes_down * boxes_across;
    static constexpr int held_boxes =
        min<int>(boxes, max<int>(spare_registers * sizeof(Word) / sizeof(BoxRegisters), 1));
    static constexpr int first_held_box = boxes - held_boxes;

public:
    WAVETILE_DEVICE BoxStore(const TmaJob& job, Byte* patch, int warpgroup)
        : job_(job), sender_(job, patch), warpgroup_(warpgroup) {}

    /// `corner` is the wave's in the output, in elements, and `row_in_tile` its first row in the
    /// block's tile. Nothing may be held yet.
    WAVETILE_DEVICE void take(const Sums& sums, const Extras& extras, const TilePosition& corner,
                              int row_in_tile, auto& ring) {
        corner_ = corner;
        next_box_ = 0;
        const BoxEpilogue<Sums, instance.output.shape, Extras> epilogue(job_, extras, corner);
        const bool reads_ring = Extras::Inputs::count > 0 && job_.boxes.has_boxed_input;
        WAVETILE_UNROLL
        for (int box = 0; box < boxes; ++box) {
            constexpr int per_stage = input_boxes_per_stage(instance) * boxes_down;
            if (reads_ring && box % per_stage == 0) ring.wait_until_full();
            const int line = box % per_stage / boxes_down * instance.m + row_in_tile + row_of(box);
            const BoxRegisters results =
                epilogue.results(sums, box % boxes_down, box / boxes_down,
                                 OutputBox(ring.memory() + line * box_row_bytes));
            if (reads_ring && ((box + 1) % per_stage == 0 || box + 1 == boxes)) {
                arch::wave_barrier();
                ring.release(ring.stage());
                ring.advance();
            }
            if (box < first_held_box) {
                send([&](const OutputBox& lds) { Sender::write(lds, results); });
            } else {
                held_[box - first_held_box] = results;
            }
        }
    }

    /// Spreads the held boxes over a tile's steps. All blocks finish their tiles together, and
    /// their stores would otherwise hold up their loads. Returns the step at which the next is due,
    /// which is before `steps` unless none is left.
    WAVETILE_DEVICE int send_if_due(int step, int steps) {
        WAVETILE_NO_UNROLL
        while (next_box_ < boxes) {
            const int due_step = due_step_of(next_box_ - first_held_box, steps);
            if (due_step > step) return due_step;
            send_held();
        }
        return int_max;
    }

    WAVETILE_DEVICE void send_the_rest() { send_if_due(0, 0); }
    WAVETILE_DEVICE void drain() const { sender_.drain(); }

    /// Tells the compiler that the registers were free up to here.
    WAVETILE_DEVICE void forget_results() { held_ = {}; }

private:
    /// With channels first, boxes often go by lanes, which takes longer than a step. So the
    /// warpgroups take turns, and the others keep the matrix cores busy.
    WAVETILE_DEVICE int due_step_of(int held_box, int steps) const {
        constexpr int warpgroups = instance.waves_m * arch::warp_size / arch::warpgroup_size;
        if constexpr (instance.output.shape.column_axes > 1 && warpgroups > 1) {
            return (held_box * warpgroups + warpgroup_ + 1) * steps / (held_boxes * warpgroups + 1);
        } else {
            return held_box * steps / held_boxes;
        }
    }

    WAVETILE_DEVICE static int row_of(int box) {
        return Sums::output_row(box % boxes_down * Sums::block_rows);
    }

    WAVETILE_DEVICE void send_held() {
        send([&](const OutputBox& lds) { write_held(lds, Iota<held_boxes>{}); });
    }

    /// Registers cannot be indexed at run time, so each box has its own branch.
    template <int... all>
    WAVETILE_DEVICE void write_held(const OutputBox& lds, Sequence<all...>) const {
        ((next_box_ == first_held_box + all ? Sender::write(lds, held_[all]) : void()), ...);
    }

    WAVETILE_DEVICE void send(auto fill) {
        const int column = next_box_ / boxes_down * output_box_columns;
        sender_.send({corner_.batch, corner_.row + row_of(next_box_), corner_.column + column},
                     min<int>(Sums::columns - column, output_box_columns), fill);
        ++next_box_;
    }

    const TmaJob& job_;
    Sender sender_;
    int warpgroup_;
    TilePosition corner_{};
    int next_box_ = boxes;
    Array<BoxRegisters, held_boxes> held_{};
};

}  // namespace wavetile::detail
