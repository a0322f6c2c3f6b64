// Reductions across the lanes of a block.
#pragma once

#include "wavetile/arch/lane_exchange.hpp"
#include "wavetile/arch/memory.hpp"

namespace wavetile::detail {

/// Merges the states of the lanes whose indices differ only in the bits from `first_distance` up
/// to `end_distance`, both powers of two. Each of those lanes ends with the same bits, and the
/// order of merging is fixed.
///
/// All lanes of the block must call it together. `lds` has room for every lane's states.
template <int threads, class State, int count>
WAVETILE_DEVICE void merge_across_lanes(Array<State, count>& states, int first_distance,
                                        int end_distance, Byte* lds, const auto& merge) {
    using Words = Array<Word, count* static_cast<int>(sizeof(State)) / 4>;
    const int thread = arch::thread_index();
    auto* const planes = reinterpret_cast<Word*>(lds);

    WAVETILE_NO_UNROLL
    for (int distance = first_distance; distance < end_distance; distance *= 2) {
        Words own = bit_cast<Words>(states);
        Words words = own;
        if (distance < arch::exchanging_lanes) {
            words = arch::exchange(words, distance);
        } else {
            // A plane for each word, so that neighbouring lanes use different banks.
            WAVETILE_UNROLL
            for (int i = 0; i < words.size(); ++i) {
                arch::store<arch::Space::lds>(planes + i * threads + thread,
                                              Vector<Word, 1>{{words[i]}});
            }
            arch::block_barrier();
            WAVETILE_UNROLL
            for (int i = 0; i < words.size(); ++i) {
                words[i] =
                    arch::load<arch::Space::lds, 1>(planes + i * threads + (thread ^ distance))
                        .words[0];
            }
            arch::block_barrier();
        }
        // Both lanes of a pair put the states in the same order, since rounding depends on it. They
        // choose between words: a choice between whole states puts those in scratch memory.
        const bool is_upper = (thread & distance) != 0;
        WAVETILE_UNROLL
        for (int i = 0; i < words.size(); ++i) {
            const Word mine = own[i];
            const Word theirs = words[i];
            own[i] = is_upper ? theirs : mine;
            words[i] = is_upper ? mine : theirs;
        }
        const auto lower = bit_cast<Array<State, count>>(own);
        const auto upper = bit_cast<Array<State, count>>(words);
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) states[i] = merge(lower[i], upper[i]);
    }
}

}  // namespace wavetile::detail
