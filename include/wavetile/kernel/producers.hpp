// The two ways of filling the asynchronous main loop's stages. The block's first warpgroup runs
// one.
#pragma once

#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async_layout.hpp"
#include "wavetile/kernel/operand_loader.hpp"

namespace wavetile::detail {

/// Calls `visit(work)` on each of this cluster's items. Blocks stay resident and go round the ring
/// from one tile to the next, so loading never pauses while a tile is stored.
template <int cluster>
WAVETILE_DEVICE void for_each_work(const Schedule& schedule, auto visit) {
    for (int item = arch::block_index() / cluster; item < schedule.items();
         item += schedule.workers) {
        const Work work = schedule.work(item);
        if (!work.is_empty()) visit(work);
    }
}

/// One lane of the first wave asks for A's boxes, and one of the second for B's.
template <GemmInstance instance>
struct TmaProducer {
    using Job = TmaJob;
    static constexpr int arrivals = 2;

    WAVETILE_DEVICE static void prepare(const Job& job) {
        if (arch::thread_index() == 0) arch::prefetch(job.a.tensor_map);
        if (arch::thread_index() == arch::warp_size) arch::prefetch(job.b.tensor_map);
    }

    template <class Extras>
    WAVETILE_DEVICE static void run(const Job& job, const Extras& /*extras*/, auto ring, int wave) {
        constexpr StageTile a = a_stage_tile(instance);
        constexpr StageTile b = b_stage_tile(instance);
        const int rank = arch::block_index() % instance.cluster;
        const auto has_input = [&](const Work& work) {
            return Extras::Inputs::count > 0 && job.boxes.has_boxed_input && work.slot < 0;
        };
        if (wave == 0 && arch::elect_one()) {
            for_each_work<instance.cluster>(job.schedule, [&](const Work& work) {
                const int row = (work.tile.row * instance.cluster + rank) * a.rows;
                fill<a>(ring, 0, job.a, job.step_order, work, row, 0);
                if (has_input(work)) fill_with_input(ring, job.boxes, work.tile, row);
            });
        } else if (wave == 1 && arch::elect_one()) {
            for_each_work<instance.cluster>(job.schedule, [&](const Work& work) {
                fill<b>(ring, a.bytes(), job.b, job.step_order, work, work.tile.column * b.rows,
                        rank);
                if (has_input(work)) pass_input_stages(ring);
            });
        }
    }

private:
    static constexpr int input_boxes = instance.n / output_box_columns;
    static constexpr int input_box_bytes = instance.m * box_row_bytes;
    static constexpr int per_stage = input_boxes_per_stage(instance);

    /// The epilogue's `BoxInput::boxed`, which the ring thus fetches as far ahead as the operands.
    WAVETILE_DEVICE static void fill_with_input(auto& ring, const BoxOutput& output,
                                                const TilePosition& tile, int row) {
        WAVETILE_NO_UNROLL
        for (int first = 0; first < input_boxes; first += per_stage, ring.advance()) {
            const int count = min<int>(input_boxes - first, per_stage);
            ring.wait_until_empty();
            arch::arrive_expecting(ring.full_barrier(), count * input_box_bytes);
            WAVETILE_NO_UNROLL
            for (int box = 0; box < count; ++box) {
                const int column = tile.column * instance.n + (first + box) * output_box_columns;
                arch::load_box<1>(ring.memory() + box * input_box_bytes, output.input_map,
                                  output.map.mode, output.map.at(tile.batch, row, column),
                                  ring.full_barrier());
            }
        }
    }

    WAVETILE_DEVICE static void pass_input_stages(auto& ring) {
        WAVETILE_NO_UNROLL
        for (int first = 0; first < input_boxes; first += per_stage, ring.advance()) {
            ring.wait_until_empty();
            arch::arrive(ring.full_barrier());
        }
    }

    template <StageTile tile>
    WAVETILE_DEVICE static void fill(auto& ring, int offset_in_stage, const BoxMap& map,
                                     const StepOrder& order, const Work& work, int first_row,
                                     int share) {
        constexpr int boxes = tile.boxes_per_block();
        constexpr int box_rows = tile.box_rows();
        constexpr int box_bytes = tile.box_bytes();
        constexpr int tile_bytes = tile.bytes();
        Array<BoxCoordinates, boxes> rows{};
        WAVETILE_UNROLL
        for (int box = 0; box < boxes; ++box) {
            rows[box] = map.at(work.tile.batch, first_row + (share * boxes + box) * box_rows);
        }
        WAVETILE_NO_UNROLL
        for (int step = work.first_step; step < work.end_step; ++step, ring.advance()) {
            const BoxCoordinates depth = map.sides[column_side].move({}, order(step) * instance.k);
            ring.wait_until_empty();
            // The whole tile, since the other blocks' shares arrive here too.
            arch::arrive_expecting(ring.full_barrier(), tile_bytes);
            WAVETILE_UNROLL
            for (int box = 0; box < boxes; ++box) {
                BoxCoordinates at = rows[box];
                WAVETILE_UNROLL
                for (int i = 0; i < at.size(); ++i) at[i] += depth[i];
                arch::load_box<tile.sharers>(
                    ring.memory() + offset_in_stage + (share * boxes + box) * box_bytes,
                    map.tensor_map, map.mode, at, ring.full_barrier());
            }
        }
    }
};

/// The whole warpgroup loads, with the staged main loop's own loaders.
template <class T, GemmInstance instance>
struct GatherProducer {
    using Job = LoadingJob;
    static constexpr int arrivals = arch::warpgroup_size;

    WAVETILE_DEVICE static void prepare(const Job& /*job*/) {}

    template <class Extras>
    WAVETILE_DEVICE static void run(const Job& job, const Extras& extras, auto ring, int /*wave*/) {
        using Loaders = OperandLoaders<T, instance, arch::warpgroup_size, arch::warp_size, Extras>;
        for_each_work<1>(job.schedule, [&](const Work& work) {
            Loaders loaders(job, extras, work.tile, arch::thread_index());
            int steady_steps = 0;
            WAVETILE_NO_UNROLL
            for (int step = work.first_step; step < work.end_step;
                 ++step, --steady_steps, ring.advance()) {
                if (steady_steps == 0) steady_steps = loaders.seek(step);
                loaders.load();
                ring.wait_until_empty();
                loaders.store_to(ring.memory());
                arch::publish_to_async_units();
                arch::arrive(ring.full_barrier());
            }
        });
    }
};

}  // namespace wavetile::detail
