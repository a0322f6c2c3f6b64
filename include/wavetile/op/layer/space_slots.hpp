// Which runs a lane of a layer kernel loads together.
#pragma once

#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::detail {

/// On a walk with one axis, slots are a multiple of `lanes` runs apart, which keeps each slot's
/// accesses as aligned as the first's.
inline SlotSpacing spacing_of(const AxisWalk& walk, int slots, int lanes) {
    if (walk.count == 0) return {};
    const Long outermost = walk.lengths[0].divisor;
    const Long positions =
        round_up<Long>(ceil_div<Long>(outermost, slots), walk.rank > 1 ? 1 : lanes);
    const Long distance = positions * (walk.count / outermost);
    return {.positions = positions,
            .starts = min(distance, walk.count),
            .longer_starts = walk.count % distance,
            .slots = static_cast<int>(walk.count / distance)};
}

inline void space_slots(LayerJob& job, WalkSide side, const SlotSpacing& spacing) {
    job.spacing = spacing;
    for (LayerOperand& operand : job.operands) {
        operand.slot_stride = spacing.positions * operand.strides[side][0];
    }
}

}  // namespace wavetile::detail
