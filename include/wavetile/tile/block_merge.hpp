// Reductions across the lanes of a block.
#pragma once

#include "wavetile/arch/lane_exchange.hpp"
#include "wavetile/arch/memory.hpp"

namespace wavetile::detail {

/// Both lanes of a pair put their states in the same order, since rounding depends on it. They
/// choose between words: a choice between whole states puts those in scratch memory.
template <int count>
WAVETILE_DEVICE void order_pair(Array<Word, count>& own, Array<Word, count>& other, int distance) {
    const bool is_upper = (arch::thread_index() & distance) != 0;
    WAVETILE_UNROLL
    for (int i = 0; i < count; ++i) {
        const Word mine = own[i];
        const Word theirs = other[i];
        own[i] = is_upper ? theirs : mine;
        other[i] = is_upper ? mine : theirs;
    }
}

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
        order_pair(own, words, distance);
        const auto lower = bit_cast<Array<State, count>>(own);
        const auto upper = bit_cast<Array<State, count>>(words);
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) states[i] = merge(lower[i], upper[i]);
    }
}

/// The same, for many states and at least as many lanes. Each lane merges only one of the states,
/// and then gets the others from its neighbours.
template <int threads, class State, int count>
WAVETILE_DEVICE void merge_by_columns(Array<State, count>& states, int first_distance,
                                      int end_distance, Byte* lds, const auto& merge) {
    using Words = Array<Word, sizeof(State) / 4>;
    const int thread = arch::thread_index();
    const auto word_of = [&](int column, int lane, int word) {
        return reinterpret_cast<Word*>(lds) + ((word * count + column) * threads + lane);
    };
    const auto put = [&](int column, const State& state) {
        const auto words = bit_cast<Words>(state);
        WAVETILE_UNROLL
        for (int i = 0; i < words.size(); ++i) {
            arch::store<arch::Space::lds>(word_of(column, thread, i), Vector<Word, 1>{{words[i]}});
        }
    };
    const auto get = [&](int column, int lane) {
        Words words{};
        WAVETILE_UNROLL
        for (int i = 0; i < words.size(); ++i) {
            words[i] = arch::load<arch::Space::lds, 1>(word_of(column, lane, i)).words[0];
        }
        return bit_cast<State>(words);
    };

    WAVETILE_UNROLL
    for (int column = 0; column < count; ++column) put(column, states[column]);
    arch::block_barrier();
    int own_column = 0;
    WAVETILE_UNROLL
    for (int bit = 1; bit < count; bit *= 2) {
        if ((thread & bit * first_distance) != 0) own_column += bit;
    }
    Array<State, 1> own{get(own_column, thread)};
    WAVETILE_UNROLL
    for (int other = 1; other < count; ++other) {
        own[0] = merge(own[0], get(own_column, thread ^ other * first_distance));
    }
    arch::block_barrier();

    merge_across_lanes<threads>(own, count * first_distance, end_distance, lds, merge);
    put(0, own[0]);
    arch::block_barrier();
    const int first_owner = thread - own_column * first_distance;
    WAVETILE_UNROLL
    for (int column = 0; column < count; ++column) {
        states[column] = get(0, first_owner + column * first_distance);
    }
}

/// `merge_across_lanes` for one state of `members` neighbours that can all exchange registers. A
/// `State` that has a member `commutes` promises the same bits in either order.
template <class State>
WAVETILE_DEVICE State merge_in_team(State state, int members, const auto& merge) {
    using Words = Array<Word, sizeof(State) / 4>;
    WAVETILE_UNROLL
    for (int distance = 1; distance < arch::exchanging_lanes; distance *= 2) {
        if (distance >= members) continue;
        Words lower = bit_cast<Words>(state);
        Words upper = arch::exchange(lower, distance);
        if constexpr (!requires { State::commutes; }) order_pair(lower, upper, distance);
        state = merge(bit_cast<State>(lower), bit_cast<State>(upper));
    }
    return state;
}

/// The same for any number of neighbours, with at most one barrier. `lds` must not be written again
/// before another barrier.
template <class State>
WAVETILE_DEVICE State merge_neighbours(State state, int members, Byte* lds, const auto& merge) {
    using Words = Array<Word, sizeof(State) / 4>;
    constexpr int team_lanes = arch::exchanging_lanes;
    state = merge_in_team(state, members, merge);
    if (members <= team_lanes) return state;

    // Each team publishes its state, and then merges those of all its group's teams.
    const auto thread = static_cast<Word>(arch::thread_index());
    const Word team = thread / team_lanes;
    const int teams = members / team_lanes;
    const Word other_team = (team & ~(teams - 1)) | (thread & (teams - 1));
    auto* const published = reinterpret_cast<Word*>(lds);
    Words words = bit_cast<Words>(state);
    WAVETILE_UNROLL
    for (int i = 0; i < words.size(); ++i) {
        if (thread % team_lanes != 0) continue;
        arch::store<arch::Space::lds>(published + team * words.size() + i,
                                      Vector<Word, 1>{{words[i]}});
    }
    arch::block_barrier();
    WAVETILE_UNROLL
    for (int i = 0; i < words.size(); ++i) {
        words[i] =
            arch::load<arch::Space::lds, 1>(published + other_team * words.size() + i).words[0];
    }
    return merge_in_team(bit_cast<State>(words), teams, merge);
}

}  // namespace wavetile::detail
