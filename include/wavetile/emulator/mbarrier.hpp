// A model of Hopper's mbarrier: a word of LDS that counts arrivals and bytes, and flips its phase
// when both reach zero.
#pragma once

#include <cstring>
#include <vector>

#include "wavetile/emulator/memory.hpp"

namespace wavetile::detail::emulator {

struct MbarrierState {
    int bytes;
    short pending;
    /// Twice the arrivals that each phase needs, plus the parity of the current phase. LDS that was
    /// never initialised makes it negative.
    short expected_and_parity;
};
static_assert(sizeof(MbarrierState) == 8);

inline MbarrierState read_mbarrier(const void* barrier) {
    MbarrierState state{};
    std::memcpy(&state, barrier, sizeof(state));
    return state;
}

inline void check_mbarrier(const void* barrier) {
    if (read_mbarrier(barrier).expected_and_parity <= 0) {
        machine().fault("an mbarrier is used before it is initialised");
    }
}

inline void initialize_mbarrier(void* barrier, int arrivals, CallSite site) {
    inspect(Traffic::lds_store, Unit::mbarrier, barrier, sizeof(MbarrierState), site);
    const MbarrierState state{.bytes = 0,
                              .pending = static_cast<short>(arrivals),
                              .expected_and_parity = static_cast<short>(2 * arrivals)};
    std::memcpy(barrier, &state, sizeof(state));
}

/// Also called by the copy engine, which runs on no lane.
inline void update_mbarrier(Machine& owner, void* barrier, int arrivals, int bytes) {
    MbarrierState state = read_mbarrier(barrier);
    state.bytes += bytes;
    state.pending = static_cast<short>(state.pending - arrivals);
    if (state.pending == 0 && state.bytes == 0) {
        state.pending = static_cast<short>(state.expected_and_parity / 2);
        state.expected_and_parity ^= 1;
        if (owner.observer() != nullptr) owner.observer()->flip_mbarrier(barrier);
        std::erase_if(owner.mbarrier_waiters, [&](Lane* lane) {
            if (lane->operands == barrier) owner.wake(*lane);
            return lane->operands == barrier;
        });
    }
    std::memcpy(barrier, &state, sizeof(state));
}

inline int own_rank() { return running_lane->block->index % machine().launch().cluster; }

/// At the mbarrier that the block of this rank has where the running one has `own_barrier`.
inline void arrive_at_mbarrier(const void* own_barrier, int rank, int expected_bytes,
                               CallSite site) {
    running_lane->site = site;
    check_lds_access(own_barrier, sizeof(MbarrierState));
    Byte* barrier = in_block_of_rank(own_barrier, sizeof(MbarrierState), rank);
    check_mbarrier(barrier);
    if (read_mbarrier(barrier).pending == 0) {
        machine().fault("an mbarrier gets more arrivals than it was initialised for");
    }
    if (Observer* observer = running_lane->observer) observer->arrive_at_mbarrier(barrier);
    update_mbarrier(machine(), barrier, 1, expected_bytes);
}

/// Returns once the phase of this parity is over. A lane that is lapped misses its phase, as on the
/// chip.
inline void wait_for_mbarrier(const void* barrier, int parity, CallSite site) {
    inspect(Traffic::lds_load, Unit::mbarrier, barrier, sizeof(MbarrierState), site);
    check_mbarrier(barrier);
    while ((read_mbarrier(barrier).expected_and_parity & 1) == parity) {
        running_lane->operands = barrier;
        machine().mbarrier_waiters.push_back(running_lane);
        machine().suspend("an mbarrier");
    }
    if (Observer* observer = running_lane->observer) observer->pass_mbarrier(barrier);
}

}  // namespace wavetile::detail::emulator
