// The consumer's side of the asynchronous main loop: one warpgroup multiplies stage after stage.
#pragma once

#include "wavetile/arch/wgmma.hpp"
#include "wavetile/kernel/async_layout.hpp"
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
    /// Of a lane, while it multiplies.
    static constexpr int sum_registers =
        Sums::rows * (instance.n + (OneOf<Input, e4m3, e5m2> ? promoted_columns(instance.n) : 0)) /
        arch::warp_size;

    /// One by one: after `sums = {}` nvcc keeps them in integer registers, and the moves to and
    /// from those serialise the multiplies.
    WAVETILE_DEVICE static void clear(Sums& sums) {
        for_each_index<Sums>(
            [&](int down, int across, int i) { arch::pin(sums.blocks[down][across][i] = 0); });
    }

    /// Sets `sums` to the product over the ring's next `steps` stages, or leaves them if there are
    /// none. `meanwhile(step)` runs while that step multiplies.
    WAVETILE_DEVICE static void run(Sums& sums, auto& ring, int group, int steps, auto meanwhile) {
        if constexpr (OneOf<Input, e4m3, e5m2>) {
            run_promoting(sums, ring, group, steps, meanwhile);
        } else {
            pin(sums);
            // A stage is released one step late, so that the next multiply is always queued.
            int previous_stage = 0;
            WAVETILE_NO_UNROLL
            for (int step = 0; step < steps; ++step, ring.advance()) {
                ring.wait_until_full();
                start_multiply(sums, ring.memory(), group, 0, step > 0);
                arch::wgmma_wait<1>();
                if (step > 0) ring.release(previous_stage);
                previous_stage = ring.stage();
                meanwhile(step);
            }
            finish_multiplies(sums);
            if (steps > 0) ring.release(previous_stage);
        }
    }

private:
    /// `wgmma` keeps only about 14 bits when it adds 8-bit products, so each step's sums are added
    /// to the total by ordinary instructions.
    WAVETILE_DEVICE static void run_promoting(Sums& total, auto& ring, int group, int steps,
                                              auto meanwhile) {
        clear(total);
        constexpr int columns = promoted_columns(instance.n);
        using Part = SumsOfWidth<columns>;
        Part part;
        WAVETILE_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            ring.wait_until_full();
            WAVETILE_UNROLL
            for (int column = 0; column < instance.n; column += columns) {
                start_multiply(part, ring.memory(), group, column, false);
                finish_multiplies(part);
                if (column + columns == instance.n) ring.release(ring.stage());
                for_each_index<Part>([&](int down, int across, int i) {
                    auto& sum = total.blocks[down][column / 8 + across][i];
                    arch::pin(sum += part.blocks[down][across][i]);
                });
            }
            meanwhile(step);
        }
    }

    /// For the columns that `sums` has, from `column` on.
    template <class Part>
    WAVETILE_DEVICE static void start_multiply(Part& sums, const Byte* stage, int group, int column,
                                               bool keep) {
        constexpr StageTile a_tile = a_stage_tile(instance);
        constexpr StageTile b_tile = b_stage_tile(instance);
        // In either order, 64 rows of a tile are 64 lines of LDS.
        constexpr int block_bytes = arch::wgmma_rows * box_row_bytes;
        const auto a =
            arch::wgmma_descriptor(stage + group * group_rows * box_row_bytes, block_bytes);
        const auto b =
            arch::wgmma_descriptor(stage + a_tile.bytes() + column * box_row_bytes, block_bytes);

        arch::wgmma_begin();
        WAVETILE_UNROLL
        for (int slice = 0; slice < box_row_bytes / arch::wgmma_depth_bytes; ++slice) {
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
};

}  // namespace wavetile::detail
