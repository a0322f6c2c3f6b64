// Makes a tile's warpgroups finish one after another. Each then deals with its results while the
// next one keeps the matrix cores busy.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/tile/baton.hpp"

namespace wavetile::detail {

enum class RelayedTiles { none, last, all };

/// A warpgroup stops a few steps from the end, until the one before it has started its last step.
/// Baton `g` is the one that warpgroup `g` takes.
template <RelayedTiles tiles, int groups, int stages>
class WarpgroupRelay {
public:
    WAVETILE_DEVICE WarpgroupRelay(arch::Mbarrier* batons, int group)
        : own_(batons + group), next_(batons + group + 1), group_(group) {}

    /// The steps for which all warpgroups multiply side by side.
    WAVETILE_DEVICE static int shared_steps(int steps, bool is_last_tile) {
        if (!applies_to(steps, is_last_tile)) return steps;
        return steps - (is_last_tile ? last_lead : usual_lead);
    }

    /// Once `step` has started. Returns the next step at which there is something to do, or
    /// `steps`.
    WAVETILE_DEVICE int attend(int step, int steps, bool is_last_tile) {
        if (!applies_to(steps, is_last_tile)) return steps;
        const int last_step = steps - 1;
        if (group_ > 0) {
            const int stop = shared_steps(steps, is_last_tile) - 1;
            if (step < stop) return stop;
            if (step == stop) own_.take();
        }
        if (group_ < groups - 1) {
            if (step < last_step) return last_step;
            next_.pass();
        }
        return steps;
    }

private:
    WAVETILE_DEVICE static bool applies_to(int steps, bool is_last_tile) {
        if (groups == 1 || tiles == RelayedTiles::none) return false;
        // A short tile needs all its steps to store the results of the one before.
        if (tiles == RelayedTiles::last) return is_last_tile && steps >= 2 * stages;
        // With fewer steps than stages, a warpgroup could pass a baton twice before it is taken.
        return steps >= stages;
    }

    /// Stages stay full while a warpgroup waits, which holds up the next tile's loads.
    static constexpr int usual_lead = min(stages - 2, 2);
    static constexpr int last_lead = min(stages - 1, 3);

    Baton own_;
    Baton next_;
    int group_;
};

}  // namespace wavetile::detail
