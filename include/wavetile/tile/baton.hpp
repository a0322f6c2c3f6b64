// A signal from some waves of a block to others, which does not hold up those that give it.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"

namespace wavetile::detail {

/// An mbarrier, and the phase that this lane waits for next: so each lane has its own `Baton`. It
/// must be taken once for each time that it is passed, and before it is passed again.
class Baton {
public:
    WAVETILE_DEVICE explicit Baton(arch::Mbarrier* barrier) : barrier_(barrier) {}

    /// One lane calls it, and a barrier must follow.
    WAVETILE_DEVICE void initialize(int passing_waves) const {
        arch::initialize(barrier_, passing_waves);
    }

    /// All lanes of each passing wave call it.
    WAVETILE_DEVICE void pass() const {
        if (arch::elect_one()) arch::arrive(barrier_);
    }

    WAVETILE_DEVICE void take() {
        arch::wait(barrier_, parity_);
        parity_ ^= 1;
    }

private:
    arch::Mbarrier* barrier_;
    int parity_ = 0;
};

}  // namespace wavetile::detail
