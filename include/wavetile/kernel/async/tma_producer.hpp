// Fills the asynchronous main loop's stages by TMA. The block's first warpgroup runs it.
#pragma once

#include "wavetile/arch/early_start.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/kernel/async/cluster_work.hpp"
#include "wavetile/tile/baton.hpp"

namespace wavetile::detail {

/// One wave's place in the ring, of which it fills every second stage. A lane is slow to ask for a
/// box, and two waves hide each other's time.
template <class Ring>
class AlternatingFiller {
public:
    WAVETILE_DEVICE AlternatingFiller(const Ring& ring, const Baton& baton, bool goes_first)
        : ring_(ring), baton_(baton), has_turn_(goes_first) {}

    /// All lanes call it for every stage. If the stage is this wave's, one lane waits for it and
    /// calls `fill(memory, full_barrier)`.
    WAVETILE_DEVICE void next_stage(int lane, auto fill) {
        if (has_turn_ && lane == arch::lane_index<arch::warp_size>()) {
            ring_.wait_until_empty();
            fill(ring_.memory(), ring_.full_barrier());
        }
        // Otherwise a lane could wait for a stage two laps early, which looks like no wait at all.
        arch::wave_barrier();
        // The first stage would arrive later if the second were asked for at the same time.
        if (is_at_start_ && has_turn_) baton_.pass();
        if (is_at_start_ && !has_turn_) baton_.take();
        is_at_start_ = false;
        ring_.advance();
        has_turn_ = !has_turn_;
    }

    /// A block's LDS must last until the other blocks have released every stage. One pair of waves
    /// is enough to see to that.
    WAVETILE_DEVICE void outlast_signals(int stages) {
        // Nothing was filled. The baton would also wait for the other pair.
        if (is_at_start_) return;
        WAVETILE_NO_UNROLL
        for (int stage = 0; stage < stages; ++stage) {
            next_stage(0, [](Byte* /*memory*/, arch::Mbarrier* /*full*/) {});
        }
    }

private:
    Ring ring_;
    Baton baton_;
    bool has_turn_;
    bool is_at_start_ = true;
};

/// Two waves ask for A's boxes, and two for B's.
template <GemmInstance instance>
struct TmaProducer {
    using Job = TmaJob;
    static constexpr int arrivals = 2;

    WAVETILE_DEVICE static void prepare(const Job& job) {
        if (arch::thread_index() == 0) arch::prefetch(job.a.tensor_map);
        if (arch::thread_index() == arch::warp_size) arch::prefetch(job.b.tensor_map);
    }

    template <class Extras>
    WAVETILE_DEVICE static void run(const Job& job, const Extras& /*extras*/, auto ring,
                                    const Baton& baton, int wave) {
        constexpr StageTile a = a_stage_tile(instance);
        constexpr StageTile b = b_stage_tile(instance);
        const int rank = ClusterPlace<instance>::row();
        const auto has_input = [&](const Work& work) {
            return Extras::Inputs::count > 0 && job.boxes.has_boxed_input && work.slot < 0;
        };
        AlternatingFiller<decltype(ring)> filler(ring, baton, wave < 2);
        if (wave % 2 == 0) {
            for_each_work<instance>(job.schedule, [&](const Work& work, bool /*is_last*/) {
                const int row = (work.tile.row * instance.cluster + rank) * a.rows;
                fill<a>(filler, 0, job.a, job, work, row, 0);
                if (has_input(work)) fill_with_input(filler, job.boxes, work.tile, row);
            });
            if constexpr (instance.cluster > 1) filler.outlast_signals(instance.stages);
        } else {
            for_each_work<instance>(job.schedule, [&](const Work& work, bool /*is_last*/) {
                fill<b>(filler, a.bytes(), job.b, job, work, work.tile.column * b.rows, rank);
                if (has_input(work)) pass_input_stages(filler);
            });
        }
    }

private:
    static constexpr int input_boxes = instance.n / output_box_columns;
    static constexpr int input_box_bytes = instance.m * box_row_bytes;
    static constexpr int per_stage = input_boxes_per_stage(instance);

    /// The epilogue's `BoxInput::boxed`, which the ring thus fetches as far ahead as the operands.
    WAVETILE_DEVICE static void fill_with_input(auto& filler, const BoxOutput& output,
                                                const TilePosition& tile, int row) {
        WAVETILE_NO_UNROLL
        for (int first = 0; first < input_boxes; first += per_stage) {
            filler.next_stage(0, [&](Byte* memory, arch::Mbarrier* full) {
                const int count = min<int>(input_boxes - first, per_stage);
                arch::arrive_expecting(full, count * input_box_bytes);
                WAVETILE_NO_UNROLL
                for (int box = 0; box < count; ++box) {
                    const int column =
                        tile.column * instance.n + (first + box) * output_box_columns;
                    arch::load_box<1>(
                        memory + box * input_box_bytes, output.input_map, output.map.mode,
                        output.map.at<instance.output.shape>(tile.batch, row, column), full);
                }
            });
        }
    }

    WAVETILE_DEVICE static void pass_input_stages(auto& filler) {
        WAVETILE_NO_UNROLL
        for (int first = 0; first < input_boxes; first += per_stage) {
            filler.next_stage(0,
                              [](Byte* /*memory*/, arch::Mbarrier* full) { arch::arrive(full); });
        }
    }

    /// Finding a step's coordinates takes one lane about as long as multiplying a large tile does.
    /// So each lane finds those of one step, and then they take turns.
    template <StageTile tile>
    WAVETILE_DEVICE static void fill(auto& filler, int offset_in_stage, const BoxMap& map,
                                     const Job& job, const Work& work, int first_row, int share) {
        constexpr int boxes = tile.boxes_per_block();
        constexpr int box_rows = tile.box_rows();
        constexpr int box_bytes = tile.box_bytes();
        constexpr int tile_bytes = tile.bytes();
        // Once even with no steps, since the epilogue's input must wait for earlier launches too.
        WAVETILE_NO_UNROLL
        for (int first = work.first_step; first < max(work.end_step, 1); first += arch::warp_size) {
            const int step =
                job.schedule.reordered(work, first + arch::lane_index<arch::warp_size>());
            const BoxCoordinates depth =
                map.sides[column_side].move(map.origin, job.step_order(step) * instance.k);
            const BoxCoordinates start = map.sides[batch_side].move(depth, work.tile.batch);
            Array<BoxCoordinates, boxes> at{};
            WAVETILE_UNROLL
            for (int box = 0; box < boxes; ++box) {
                at[box] =
                    map.sides[row_side].move(start, first_row + (share * boxes + box) * box_rows);
            }
            if (!job.schedule.joins_sibling) arch::wait_for_earlier_launch();

            const int turns = min(work.end_step - first, int{arch::warp_size});
            WAVETILE_NO_UNROLL
            for (int turn = 0; turn < turns; ++turn) {
                filler.next_stage(turn, [&](Byte* memory, arch::Mbarrier* full) {
                    // The whole tile, since the other blocks' shares arrive here too.
                    arch::arrive_expecting(full, tile_bytes);
                    WAVETILE_UNROLL
                    for (int box = 0; box < boxes; ++box) {
                        arch::load_box<tile.sharers>(
                            memory + offset_in_stage + (share * boxes + box) * box_bytes,
                            map.tensor_map, map.mode, at[box], full,
                            ClusterPlace<instance>::first_sharer());
                    }
                });
            }
        }
    }
};

}  // namespace wavetile::detail
