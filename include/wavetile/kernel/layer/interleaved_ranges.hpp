// Ranges of packed tensors, held in LDS with the ranges' elements side by side. A lane then takes
// one element of every range in one access, as it would take a pixel's channels if those were last.
#pragma once

#include "wavetile/arch/pick_elements.hpp"
#include "wavetile/kernel/layer/element_runs.hpp"
#include "wavetile/kernel/layer/window_jobs.hpp"

namespace wavetile::detail {

/// Ranges of one length, in elements.
struct SpacedRanges {
    Long first;
    Long distance;
    int length;

    /// Places count from the start of the aligned run in which a range begins.
    WAVETILE_DEVICE int first_place(int run) const { return static_cast<int>(first) & (run - 1); }
};

/// The block holds `pieces` ranges of each tensor in the list. It moves them in aligned runs of
/// `pieces` elements, so that a lane transposes a square. The tensors' starts and the ranges'
/// distance are whole runs. A range that is sent has up to `capacity` elements, and so have the
/// runs that cover one that is fetched.
template <int pieces, int capacity, class List>
struct InterleavedRanges {
    WAVETILE_DEVICE InterleavedRanges(Byte* /*lds*/, const Long* /*tensors*/,
                                      const SpacedRanges& /*ranges*/) {}
    WAVETILE_DEVICE void fetch() const {}
    WAVETILE_DEVICE void send() const {}
    WAVETILE_DEVICE void get(auto& /*runs*/, int /*slot*/) const {}
    template <int output>
    WAVETILE_DEVICE void put(int /*slot*/, const auto& /*results*/) const {}
};

template <int pieces, int capacity, template <class...> class List, class T, class... Rest>
class InterleavedRanges<pieces, capacity, List<T, Rest...>> {
public:
    WAVETILE_DEVICE InterleavedRanges(Byte* lds, const Long* tensors, const SpacedRanges& ranges)
        : lds_(arch::settled_in_lds(reinterpret_cast<Run*>(lds))),
          is_present_(*tensors != 0),
          first_(ranges.first_place(pieces)),
          end_(first_ + ranges.length),
          prefetches_(ranges.first + lead + capacity < ranges.distance),
          origin_(*tensors + (ranges.first - first_) * stored_bytes<T>),
          step_(arch::settled(ranges.distance * stored_bytes<T>)),
          rest_(lds + interleaved_bytes(List<T>{}, pieces, capacity), tensors + 1, ranges) {}

    /// The whole block calls it. A barrier must follow.
    WAVETILE_DEVICE void fetch() const {
        // Not zeroed, which would cost an instruction for each word.
        Array<Square, turns> squares;
        for_each_run(0, end_, [&](int turn, int place) {
            for_each_piece(place, [&](int piece, T* run) {
                squares[turn][piece] = arch::load<arch::Space::global, pieces>(run);
                if (prefetches_) arch::prefetch_global(run + lead);
            });
        });
        // Here, so that every tensor's loads are in flight before the first is waited for.
        rest_.fetch();
        for_each_run(0, end_, [&](int turn, int place) {
            const int slot = arch::fresh(padded_slot(place));
            WAVETILE_UNROLL
            for (int i = 0; i < pieces; ++i) {
                arch::store<arch::Space::lds>(
                    in_lds(slot + i), arch::pick_elements<pieces>(squares[turn].begin(), i));
            }
        });
    }

    /// The whole block calls it, after a barrier. Tensors that are absent are left out.
    WAVETILE_DEVICE void send() const {
        rest_.send();
        if (!is_present_) return;
        const int first_run = min((first_ + pieces - 1) & -pieces, end_);
        const int end_of_runs = max(end_ & -pieces, first_run);
        for_each_run(first_run, end_of_runs, [&](int /*turn*/, int place) {
            Square square{};
            const int slot = arch::fresh(padded_slot(place));
            WAVETILE_UNROLL
            for (int i = 0; i < pieces; ++i) {
                square[i] = arch::load<arch::Space::lds, pieces>(in_lds(slot + i));
            }
            for_each_piece(place, [&](int piece, T* run) {
                arch::store<arch::Space::global>(
                    run, arch::pick_elements<pieces>(square.begin(), piece));
            });
        });

        // The runs at the ends are shared with other blocks. The last lanes, which are the
        // likeliest to be idle, each send one of their elements.
        int place = first_ + planar_threads - 1 - lane();
        if (place >= first_run) place += end_of_runs - first_run;
        if (place >= end_) return;
        const Run loose = arch::load<arch::Space::lds, pieces>(in_lds(padded_slot(place)));
        for_each_piece(place, [&](int piece, T* element) {
            arch::store<arch::Space::global>(element, arch::pick_elements<1>(&loose, piece));
        });
    }

    /// Makes a run for each tensor, of the element of every piece that is in that `padded_slot`.
    WAVETILE_DEVICE void get(ElementRuns<pieces, Inputs<T, Rest...>>& runs, int slot) const {
        runs.first.vector = arch::load<arch::Space::lds, pieces>(in_lds(slot));
        rest_.get(runs.rest, slot);
    }

    /// `results` has one for each piece.
    template <int output = 0>
    WAVETILE_DEVICE void put(int slot, const auto& results) const {
        arch::store<arch::Space::lds>(in_lds(slot), run_of_output<output, T>(results));
        rest_.template put<output + 1>(slot, results);
    }

private:
    using Run = Vector<T, pieces>;
    using Square = Array<Run, pieces>;
    /// Too few blocks fit to hide the memory's latency. So each prefetches so many elements ahead,
    /// for one that starts a little later. On an H200, 128 and 512 blocks ahead were slower.
    static constexpr int lead = 256 * capacity;
    static constexpr int turn_step = planar_threads * pieces;
    static constexpr int turns = ceil_div(capacity, turn_step);

    WAVETILE_DEVICE T* in_lds(int slot) const { return reinterpret_cast<T*>(lds_ + slot); }

    /// Short ranges need only the first lanes, so two tensors count theirs from different waves.
    WAVETILE_DEVICE static int lane() {
        return arch::thread_index() ^ (sizeof...(Rest) % 2 == 1 ? planar_threads / 2 : 0);
    }

    WAVETILE_DEVICE static void for_each_run(int first, int end, const auto& visit) {
        WAVETILE_UNROLL
        for (int turn = 0; turn < turns; ++turn) {
            const int place = first + lane() * pieces + turn * turn_step;
            if (place < end) visit(turn, place);
        }
    }

    WAVETILE_DEVICE void for_each_piece(int place, const auto& visit) const {
        Long address = origin_ + place * stored_bytes<T>;
        WAVETILE_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            visit(piece, pointer_to<T>(address));
            address = arch::settled(address + step_);
        }
    }

    Run* lds_;
    bool is_present_;
    /// Places.
    int first_;
    int end_;
    bool prefetches_;
    /// The address of place 0 in the first piece.
    Long origin_;
    Long step_;
    InterleavedRanges<pieces, capacity, List<Rest...>> rest_;
};

}  // namespace wavetile::detail
