// The consumer's side of the asynchronous main loop: one warpgroup multiplies stage after stage.
#pragma once

#include "wavetile/arch/wgmma.hpp"
#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/tile/sum_tile.hpp"

namespace wavetile::detail {

template <Number Input, GemmInstance instance>
class WarpgroupLoop {
public:
    static constexpr int waves_per_group = arch::warpgroup_size / arch::warp_size;
    static constexpr int group_rows = instance.m / instance.waves_m * waves_per_group;
    template <int columns>
    using SumsOfWidth = SumTile<arch::WarpSumLayout<SumOf<Input>, 16>, group_rows / waves_per_group,
                                columns, arch::wgmma_rows>;
    using Sums = SumsOfWidth<instance.n>;
    static constexpr bool promotes = OneOf<Input, e4m3, e5m2>;
    /// Of a lane, while it multiplies.
    static constexpr int sum_registers =
        Sums::rows * (instance.n + (promotes ? promoted_columns(instance.n) : 0)) / arch::warp_size;

    /// One by one: after `sums = {}` nvcc keeps them in integer registers, and the moves to and
    /// from those serialise the multiplies.
    WAVETILE_DEVICE static void clear(Sums& sums) {
        for_each_index<Sums>(
            [&](int down, int across, int i) { arch::pin(sums.blocks[down][across][i] = 0); });
    }

    /// `first_stage` is the ring's.
    WAVETILE_DEVICE WarpgroupLoop(const Byte* first_stage, int group)
        : a_(arch::wgmma_descriptor(first_stage + group * group_rows * box_row_bytes, block_bytes)),
          b_(arch::wgmma_descriptor(first_stage + a_stage_tile(instance).bytes(), block_bytes)) {}

    /// Sets `sums` to the product over the ring's next `steps` stages, or leaves them if there are
    /// none. `errand(step)` runs while step 0 multiplies, and returns the step at which it is to
    /// run again.
    ///
    /// The matrix cores run dry if more than a few instructions lie between two steps. So the other
    /// steps do not even ask whether there is an errand to run.
    WAVETILE_DEVICE void run(Sums& sums, auto& ring, int steps, auto errand) const {
        if constexpr (promotes) {
            run_promoting(sums, ring, steps, errand);
        } else if (steps > 0) {
            pin(sums);
            ring.wait_until_full();
            start_multiply(sums, ring.offset(), 0, false);
            int previous_stage = ring.stage();
            ring.advance();
            WAVETILE_NO_UNROLL
            for (int step = 0; step < steps;) {
                const int errand_step = min(errand(step), steps);
                const int last_step = min(errand_step, steps - 1);
                WAVETILE_NO_UNROLL
                for (; step < last_step; ++step) {
                    ring.wait_until_full();
                    // A stage is released only once the next has a multiply queued.
                    start_multiply<0, 1>(sums, ring.offset(), 0, true);
                    arch::wgmma_wait<1>();
                    ring.release(previous_stage);
                    start_multiply<1>(sums, ring.offset(), 0, true);
                    previous_stage = ring.stage();
                    ring.advance();
                }
                step = errand_step;
            }
            finish_multiplies(sums);
            ring.release(previous_stage);
        }
    }

private:
    /// In either order, 64 rows of a tile are 64 lines of LDS.
    static constexpr int block_bytes = arch::wgmma_rows * box_row_bytes;
    static constexpr int slices = box_row_bytes / arch::wgmma_depth_bytes;

    /// `wgmma` keeps only about 14 bits when it adds 8-bit products, so each step's sums are added
    /// to the total by ordinary instructions.
    WAVETILE_DEVICE void run_promoting(Sums& total, auto& ring, int steps, auto errand) const {
        clear(total);
        constexpr int columns = promoted_columns(instance.n);
        using Part = SumsOfWidth<columns>;
        Part part;
        int errand_step = 0;
        WAVETILE_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            ring.wait_until_full();
            WAVETILE_UNROLL
            for (int column = 0; column < instance.n; column += columns) {
                start_multiply(part, ring.offset(), column, false);
                finish_multiplies(part);
                if (column + columns == instance.n) ring.release(ring.stage());
                for_each_index<Part>([&](int down, int across, int i) {
                    auto& sum = total.blocks[down][column / 8 + across][i];
                    arch::pin(sum += part.blocks[down][across][i]);
                });
            }
            if (step == errand_step) errand_step = errand(step);
        }
    }

    /// For the columns that `sums` has, from `column` on, and those slices of the stage's depth.
    template <int first_slice = 0, int end_slice = slices, class Part>
    WAVETILE_DEVICE void start_multiply(Part& sums, int stage_offset, int column, bool keep) const {
        constexpr StageTile a_tile = a_stage_tile(instance);
        constexpr StageTile b_tile = b_stage_tile(instance);
        const auto a = arch::advance_descriptor(a_, stage_offset);
        const auto b = arch::advance_descriptor(b_, stage_offset + column * box_row_bytes);

        if (first_slice == 0) arch::wgmma_begin();
        WAVETILE_UNROLL
        for (int slice = first_slice; slice < end_slice; ++slice) {
            WAVETILE_UNROLL
            for (int down = 0; down < Sums::blocks_down; ++down) {
                arch::wgmma<Input, Part::columns, a_tile.is_transposed(), b_tile.is_transposed()>(
                    sums.blocks[down],
                    arch::advance_descriptor(a,
                                             down * block_bytes + slice * a_tile.bytes_per_slice()),
                    arch::advance_descriptor(b, slice * b_tile.bytes_per_slice()),
                    keep || slice > 0);
            }
        }
        arch::wgmma_commit();
    }

    WAVETILE_DEVICE static void finish_multiplies(auto& sums) {
        arch::wgmma_wait<0>();
        pin(sums);
    }

    /// Before the loop it also keeps the sums in float registers, whatever the store does with
    /// their bits.
    template <class Part>
    WAVETILE_DEVICE static void pin(Part& sums) {
        for_each_index<Part>(
            [&](int down, int across, int i) { arch::pin(sums.blocks[down][across][i]); });
    }

    template <class Part>
    WAVETILE_DEVICE static void for_each_index(auto visit) {
        WAVETILE_UNROLL
        for (int down = 0; down < Sums::blocks_down; ++down) {
            WAVETILE_UNROLL
            for (int i = 0; i < Part::blocks_across * 4; ++i) visit(down, i / 4, i % 4);
        }
    }

    UnsignedLong a_;
    UnsignedLong b_;
};

}  // namespace wavetile::detail
