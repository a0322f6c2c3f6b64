// How the group kernel's work is shared among lanes and blocks.
#pragma once

#include <bit>
#include <optional>

#include "wavetile/kernel/layer/group_jobs.hpp"
#include "wavetile/op/layer/space_slots.hpp"

namespace wavetile::detail {

/// What the host must know of a pass.
struct PassFacts {
    ElementSizes held;
    /// Its operands that have a value for each element. The last is the output, if it `rewrites`.
    int element_operands;
    /// 0 if it gathers nothing.
    int state_bytes;
    bool rewrites;
    ResidentLanes resident_lanes;
    bool folds;
};

/// The sizes count runs.
struct GroupWork {
    Long groups;
    const AxisWalk& group;
    int width;
    bool runs_along;
    int compute_units;
    bool may_split;
    /// Then the second sweep is a launch of its own.
    bool is_folded;
    /// Its tensors are as `ResidentKernel` needs them.
    bool is_plain;
};

struct GroupSharing {
    bool is_resident = false;
    int threads = layer_threads;
    /// Lanes of a block that share a group.
    int members = 1;
    /// Blocks that share a group.
    int parts = 1;
    Long part_length = 0;
    SlotSpacing spacing{};

    Long tiles(Long groups) const { return ceil_div<Long>(groups, threads / members); }
};

/// The least power of two that is at least `count`, but no more than `most`.
inline int lanes_for(Long count, int most) {
    return static_cast<int>(std::bit_ceil(static_cast<Word>(min<Long>(count, most))));
}

/// As few lanes as hold a whole group in registers, since merging costs the same whatever a lane
/// holds. But neighbouring lanes should read 64 bytes together, and a small problem should still
/// reach every compute unit.
inline GroupSharing share_along(const GroupWork& work, const PassFacts& pass, int slots,
                                int threads) {
    GroupSharing sharing{.threads = threads};
    const int most = lanes_for(work.group.count, sharing.threads);
    const int coalescing = min(64 / (work.width * pass.held.least), most);
    sharing.members = max(lanes_for(ceil_div<Long>(work.group.count, slots), most), coalescing);
    while (sharing.members < most && sharing.tiles(work.groups) < work.compute_units) {
        sharing.members *= 2;
    }
    return sharing;
}

/// Here a lane has a state for each element of its run, which makes merging dearer. So it takes
/// many chunks, and a warp's worth of lanes go to other groups instead. But where the cache could
/// serve a second sweep, a block takes as little as it can: 128 bytes of groups, two chunks a lane.
inline GroupSharing share_across(const GroupWork& work, const PassFacts& pass, int slots) {
    constexpr Long longest_cached = 2048;
    const bool is_cached = work.group.count <= longest_cached && !work.is_folded;
    const int side_by_side = is_cached ? min(128 / (work.width * pass.held.least), 32) : 32;
    const int chunks = is_cached && pass.rewrites && pass.state_bytes > 0 ? 2 : 8;
    const int least = layer_threads / lanes_for(work.groups, layer_threads);
    const int most = max(layer_threads / side_by_side, least);
    GroupSharing sharing;
    sharing.members = max(lanes_for(work.group.count / (chunks * slots), most), least);
    while (sharing.members < min<Long>(most, work.group.count / slots) &&
           sharing.tiles(work.groups) < work.compute_units) {
        sharing.members *= 2;
    }
    return sharing;
}

/// Nothing unless a block of `ResidentKernel` holds whole groups. Where runs go across groups, it
/// must hold 128 bytes of them side by side, or as many as there are.
inline std::optional<GroupSharing> share_resident(const GroupWork& work, const PassFacts& pass,
                                                  int slots) {
    if (pass.resident_lanes.of(work.runs_along) == 0 || !work.is_plain || work.width == 1 ||
        work.group.rank != 1) {
        return std::nullopt;
    }
    const int side_by_side =
        work.runs_along ? 1 : lanes_for(work.groups, 128 / (work.width * pass.held.least));
    const Long members = ceil_div<Long>(work.group.count, slots);
    if (members * side_by_side > long_row_threads) return std::nullopt;
    const int threads = members * side_by_side > layer_threads ? long_row_threads : layer_threads;
    GroupSharing sharing =
        work.runs_along ? share_along(work, pass, slots, threads)
                        : GroupSharing{.threads = threads, .members = lanes_for(members, threads)};
    sharing.is_resident = true;
    sharing.spacing = spacing_of(work.group, slots, sharing.members);
    return sharing;
}

WAVETILE_NOINLINE inline GroupSharing share_groups(const GroupWork& work, const PassFacts& pass) {
    const int slots = group_slots(pass.held, work.width);
    if (const auto resident = share_resident(work, pass, slots)) return *resident;
    GroupSharing sharing = work.runs_along ? share_along(work, pass, slots, layer_threads)
                                           : share_across(work, pass, slots);
    sharing.spacing = spacing_of(work.group, slots, sharing.members);
    const Long chunks = max<Long>(ceil_div<Long>(sharing.spacing.starts, sharing.members), 1);
    const Long tiles = sharing.tiles(work.groups);

    // Twelve blocks a unit make whole rounds whether 2, 3, 4 or 6 of them fit at once. Lanes with
    // many states are slow to start and to finish, and fit only 2 or 3, so they get half as many.
    // Parts cost two more launches, so a grid that is nearly full already is left alone.
    const Long full_grid = Long{work.runs_along ? 12 : 6} * work.compute_units;
    constexpr Long fewest_chunks = 4;
    Long parts = 1;
    if (work.may_split && tiles < full_grid * 2 / 3) {
        parts = max<Long>(min(max<Long>(full_grid / tiles, 2), chunks / fewest_chunks), 1);
    }
    const Long chunks_per_part = ceil_div(chunks, parts);
    sharing.parts = static_cast<int>(ceil_div(chunks, chunks_per_part));
    sharing.part_length = chunks_per_part * sharing.members;
    return sharing;
}

}  // namespace wavetile::detail
