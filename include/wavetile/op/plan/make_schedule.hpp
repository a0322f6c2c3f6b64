// Builds the tile scheduler's tables on the host.
#pragma once

#include "wavetile/op/instance/kernel_record.hpp"

namespace wavetile::detail {

/// How many of a kernel's blocks, or clusters, work side by side at full speed.
inline int parallel_workers(const GemmInstance& instance, const Device& device) {
    const int blocks = cluster_blocks(instance);
    // A cluster lies within one group of about 16 units, and groups come in pairs of units. So
    // clusters of four leave some over: 32 of them take two rounds on an H100's 132.
    const int left_over = blocks > 2 ? device.compute_units / 16 : 0;
    return max((device.compute_units - left_over) / blocks, 1);
}

/// A die's run is the blocks that it holds at once. A partition of a chip has fewer dies.
inline DieOrder make_die_order(const KernelRecord& kernel, int blocks, const Device& device) {
    const int units_per_die = facts_of(device.target).units_per_die;
    const int dies = units_per_die > 0 ? ceil_div(device.compute_units, units_per_die) : 1;
    const int run = max(units_per_die * kernel.demand.resident_blocks, 1);
    return {.dies = FastDivisor::of(dies),
            .blocks_per_round = FastDivisor::of(dies * run),
            .blocks = blocks};
}

/// Every tile whole.
WAVETILE_NOINLINE inline Schedule make_schedule(const GemmInstance& instance,
                                                const GemmSize& size) {
    const auto rows = static_cast<int>(ceil_div<Long>(size.m, Long{instance.m} * instance.cluster));
    const auto columns = static_cast<int>(ceil_div<Long>(size.n, instance.n));
    // With few columns, a row of tiles is in flight together anyway.
    const int band = columns > 8 ? min(rows, 16 / instance.cluster) : 1;
    return {.order = {.tiles_per_matrix = FastDivisor::of(rows * columns),
                      .tiles_per_band = FastDivisor::of(band * columns),
                      .band_rows = FastDivisor::of(band),
                      .last_band_rows = FastDivisor::of(max(rows % band, 1)),
                      .full_bands = rows / band},
            .steps = static_cast<int>(ceil_div<Long>(size.k, instance.k)),
            .whole_tiles = static_cast<int>(size.batch) * rows * columns,
            // The rounds within a band share its rows of A.
            .alternates = band > 1};
}

/// The counts of steps must fit an `int`; a schedule for which they would not stays whole.
inline bool can_share(const Schedule& whole, Long shared_tiles) {
    return whole.steps > 1 && shared_tiles > 0 && (shared_tiles + 1) * whole.steps * 2 < int_max;
}

inline Schedule with_split_k(Schedule schedule, int parts) {
    if (parts < 2 || !can_share(schedule, schedule.whole_tiles)) return schedule;
    const int share = ceil_div(schedule.steps, parts);
    parts = ceil_div(schedule.steps, share);
    schedule.shared_tiles = schedule.whole_tiles;
    schedule.whole_tiles = 0;
    schedule.shares = schedule.shared_tiles * parts;
    schedule.share_steps = FastDivisor::of(share);
    schedule.tile_pitch = FastDivisor::of(share * parts);
    schedule.tiles_in_step = FastDivisor::of(schedule.shared_tiles);
    schedule.parts = parts;
    return schedule;
}

/// Shares the last, partial round of tiles among all workers.
inline Schedule with_stream_k(Schedule schedule, int workers) {
    const int last_round = schedule.whole_tiles % workers;
    if (!can_share(schedule, last_round)) return schedule;
    const int share = ceil_div(last_round * schedule.steps, workers);
    schedule.shared_tiles = last_round;
    schedule.whole_tiles -= last_round;
    // Even where the last shares are empty, so that a share's two items fall to the same worker.
    schedule.shares = workers;
    schedule.share_steps = FastDivisor::of(share);
    schedule.tile_pitch = FastDivisor::of(schedule.steps);
    schedule.shares_straddle = true;
    return schedule;
}

}  // namespace wavetile::detail
