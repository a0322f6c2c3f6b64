// Finds barriers that not all lanes reach, and says why a cluster cannot go on.
#pragma once

#include <algorithm>
#include <cstdio>

#include "wavetile/emulator/inspection/lanes.hpp"
#include "wavetile/emulator/mbarrier.hpp"

namespace wavetile::detail::emulator {

/// Waves may come to one barrier from different lines, but a wave's lanes may not: the chip would
/// execute it once for each line.
inline void check_convergence(const Meeting& meeting) {
    const auto check = [&](const Lane& lane) {
        const Lane& first = *lane.wave->lanes;
        if (is_same_line(lane.site, first.site)) return;
        char cause[cause_bytes];
        std::snprintf(cause, sizeof(cause),
                      "divergence: it is at %s here, but lane 0 of its wave is at %s",
                      meeting.instruction, name_of(first.site).text);
        machine().fault_in(lane, cause);
    };
    for (const Lane* lane : meeting.waiting) check(*lane);
    check(*running_lane);
}

/// Lanes take turns only where they wait, so a loop that polls memory would never end.
class PollingCheck {
public:
    void see(const Access& access) {
        constexpr int most_repeats = 1 << 20;
        const bool is_plain_load = access.unit == Unit::lane && access.data == nullptr;
        const bool repeats = is_plain_load && access.address == address_ && running_lane == lane_;
        repeats_ = repeats ? repeats_ + 1 : 0;
        address_ = access.address;
        lane_ = running_lane;
        if (repeats_ < most_repeats) return;
        machine().fault(
            "deadlock: it has read one address %d times in a row, as if waiting for another lane "
            "or block to write it",
            most_repeats);
    }

    void start_cluster() { repeats_ = 0; }

private:
    const void* address_ = nullptr;
    const Lane* lane_ = nullptr;
    int repeats_ = 0;
};

/// A lane that `waiter` needs at its barrier or instruction. Null if it waits for an mbarrier.
inline const Lane* absentee_for(const Lane& waiter) {
    const Machine& owner = *waiter.machine;
    const auto is_at = [](const Meeting& meeting, const Lane& lane) {
        return std::ranges::find(meeting.waiting, &lane) != meeting.waiting.end();
    };
    for (const Meeting* meeting : std::initializer_list<const Meeting*>{
             &waiter.wave->meeting, &waiter.block->barrier, &owner.cluster_barrier}) {
        if (!is_at(*meeting, waiter)) continue;
        for (const Lane& lane : owner.lanes()) {
            const bool is_needed = meeting == &lane.wave->meeting ||
                                   meeting == &lane.block->barrier ||
                                   meeting == &owner.cluster_barrier;
            if (is_needed && !is_at(*meeting, lane)) return &lane;
        }
    }
    return nullptr;
}

/// Lanes at a barrier may only be held up by one that is stuck elsewhere, so the report is about a
/// lane that waits for one that has ended, or else for an mbarrier, or else for any other.
inline void explain_deadlock_of(Machine& owner) {
    const Lane* culprit = nullptr;
    int best_rank = -1;
    for (const Lane& lane : owner.lanes()) {
        if (lane.waiting_for == nullptr) continue;
        const Lane* absentee = absentee_for(lane);
        const int rank = absentee == nullptr ? 1 : absentee->waiting_for == nullptr ? 2 : 0;
        if (rank <= best_rank) continue;
        culprit = &lane;
        best_rank = rank;
    }
    if (culprit == nullptr) return;

    char cause[cause_bytes];
    const Lane* absentee = absentee_for(*culprit);
    if (absentee == nullptr) {
        const MbarrierState state = read_mbarrier(culprit->operands);
        std::snprintf(cause, sizeof(cause),
                      "deadlock: it waits for ever at an mbarrier, whose phase lacks %d of its %d "
                      "arrivals, and %d bytes",
                      state.pending, state.expected_and_parity / 2, state.bytes);
    } else if (absentee->waiting_for == nullptr) {
        std::snprintf(cause, sizeof(cause),
                      "divergence: it waits for ever at %s, which %s ended without reaching",
                      culprit->waiting_for, name_of(*absentee).text);
    } else {
        std::snprintf(cause, sizeof(cause),
                      "deadlock: it waits for ever at %s, while %s waits at %s at %s",
                      culprit->waiting_for, name_of(*absentee).text, absentee->waiting_for,
                      name_of(absentee->site).text);
    }
    owner.describe_fault(*culprit, "", cause);
}

}  // namespace wavetile::detail::emulator
