// A block's place in its cluster, and the work that falls to it.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/kernel/instance.hpp"
#include "wavetile/kernel/schedule.hpp"

namespace wavetile::detail {

/// Blocks that share their tiles of B have adjacent ranks.
template <GemmInstance instance>
struct ClusterPlace {
    /// Which of the cluster's tiles, from the top.
    WAVETILE_DEVICE static int row() { return arch::block_index() % instance.cluster; }
    WAVETILE_DEVICE static int depth_part() {
        return arch::block_index() / instance.cluster % instance.depth_parts;
    }
    /// The rank of the first block that shares B with this one.
    WAVETILE_DEVICE static int first_sharer() { return depth_part() * instance.cluster; }
    /// The rank of the block that has this one's tile, and that part of the depth.
    WAVETILE_DEVICE static int rank_with(int part) { return part * instance.cluster + row(); }
};

/// Calls `visit(work, is_last)` on each of this cluster's items, with this block's steps of it.
/// Blocks stay resident and go round the ring from one tile to the next, so loading never pauses
/// while a tile is stored. `after_item(is_last)` follows every item, even one that has no work.
template <GemmInstance instance>
WAVETILE_DEVICE void for_each_work(const Schedule& schedule, auto visit, auto after_item) {
    constexpr int blocks = cluster_blocks(instance);
    bool is_odd_round = false;
    for (int item = arch::block_index() / blocks; item < schedule.items();
         item += schedule.workers, is_odd_round = !is_odd_round) {
        const bool is_last = item + schedule.workers >= schedule.items();
        if (Work work = schedule.work(item); !work.is_empty()) {
            work.is_reversed = schedule.alternates && is_odd_round && work.slot < 0;
            if constexpr (instance.depth_parts > 1) {
                work = work.part(ClusterPlace<instance>::depth_part(), instance.depth_parts);
            }
            visit(work, is_last);
        }
        after_item(is_last);
    }
}

template <GemmInstance instance>
WAVETILE_DEVICE void for_each_work(const Schedule& schedule, auto visit) {
    for_each_work<instance>(schedule, visit, [](bool /*is_last*/) {});
}

}  // namespace wavetile::detail
