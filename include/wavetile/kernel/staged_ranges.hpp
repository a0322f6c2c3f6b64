// Ranges of packed tensors, held in LDS. Lanes use single elements there, while memory sees whole
// 16-byte accesses wherever a range starts.
#pragma once

#include "wavetile/kernel/element_runs.hpp"

namespace wavetile::detail {

/// Ranges of one length, in elements. Their distance is a whole number of widest accesses.
struct SpacedRanges {
    Long first;
    Long distance;
    int length;
};

/// The block holds `pieces` ranges, of up to `capacity` elements, of each tensor in the list.
template <int pieces, int capacity, class List>
struct StagedRanges {
    WAVETILE_DEVICE StagedRanges(Byte* /*lds*/, const Long* /*tensors*/,
                                 const SpacedRanges& /*ranges*/) {}
    WAVETILE_DEVICE void fetch() const {}
    WAVETILE_DEVICE void send() const {}
    WAVETILE_DEVICE void gather(auto& /*runs*/, int /*element*/) const {}
    template <int output>
    WAVETILE_DEVICE void put(int /*piece*/, int /*element*/, const auto& /*result*/) const {}
};

template <int pieces, int capacity, template <class...> class List, class T, class... Rest>
class StagedRanges<pieces, capacity, List<T, Rest...>> {
    static constexpr int piece_bytes = staged_range_bytes(capacity, sizeof(T));

public:
    WAVETILE_DEVICE StagedRanges(Byte* lds, const Long* tensors, const SpacedRanges& ranges)
        : is_present_(*tensors != 0),
          first_address_(*tensors + ranges.first * element_bytes),
          in_lds_(arch::settled_in_lds(reinterpret_cast<T*>(lds + misalignment()))),
          ranges_(ranges),
          rest_(lds + pieces * piece_bytes, tensors + 1, ranges) {}

    /// The whole block calls it. A barrier must follow.
    WAVETILE_DEVICE void fetch() const {
        const Share share = own_share();
        // Not zeroed, which would cost an instruction for each word.
        Array<Vector<T, width>, turns> runs;
        Vector<T, 1> loose;
        for_each_run(share, [&](int turn) {
            runs[turn] = arch::load<arch::Space::global, width>(share.in_memory + turn * turn_step);
        });
        if (share.has_loose) {
            loose = arch::load<arch::Space::global, 1>(share.in_memory + share.to_loose);
        }
        // Here, so that every tensor's loads are in flight before the first is waited for.
        rest_.fetch();
        for_each_run(share, [&](int turn) {
            arch::store<arch::Space::lds>(share.in_lds + turn * turn_step, runs[turn]);
        });
        if (share.has_loose) arch::store<arch::Space::lds>(share.in_lds + share.to_loose, loose);
    }

    /// The whole block calls it, after a barrier. Tensors that are absent are left out.
    WAVETILE_DEVICE void send() const {
        rest_.send();
        if (!is_present_) return;
        const Share share = own_share();
        for_each_run(share, [&](int turn) { share.template send<width>(turn * turn_step); });
        if (share.has_loose) share.template send<1>(share.to_loose);
    }

    /// Makes a run for each tensor, of that element of every piece.
    WAVETILE_DEVICE void gather(ElementRuns<pieces, Inputs<T, Rest...>>& runs, int element) const {
        WAVETILE_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            runs.first.vector.set(piece,
                                  arch::load<arch::Space::lds, 1>(in_lds(piece) + element).get(0));
        }
        rest_.gather(runs.rest, element);
    }

    template <int output = 0>
    WAVETILE_DEVICE void put(int piece, int element, const auto& result) const {
        const Array<decltype(output_of<output>(result)), 1> value{output_of<output>(result)};
        arch::store<arch::Space::lds>(in_lds(piece) + element, arch::narrow_all<T>(value));
        rest_.template put<output + 1>(piece, element, result);
    }

private:
    static constexpr int element_bytes = sizeof(T);
    static constexpr int width = widest_access_bytes / element_bytes;
    /// So many lanes copy each piece.
    static constexpr int lanes = layer_threads / pieces;
    static constexpr int turn_step = lanes * width;
    static constexpr int turns = ceil_div(capacity, turn_step);
    static_assert(lanes >= 2 * width, "each loose element needs a lane");

    /// A lane's part in copying its piece: whole runs, and perhaps one loose element from before or
    /// after all of the piece's runs. It all counts from the lane's first run.
    struct Share {
        T* in_memory;
        T* in_lds;
        int to_end_of_runs;
        int to_loose;
        bool has_loose;

        template <int count>
        WAVETILE_DEVICE void send(int offset) const {
            arch::store<arch::Space::global>(in_memory + offset,
                                             arch::load<arch::Space::lds, count>(in_lds + offset));
        }
    };

    WAVETILE_DEVICE int misalignment() const {
        return static_cast<int>(first_address_) & (widest_access_bytes - 1);
    }
    WAVETILE_DEVICE T* in_lds(int piece) const {
        return in_lds_ + piece * (piece_bytes / element_bytes);
    }

    WAVETILE_DEVICE Share own_share() const {
        const auto thread = static_cast<Word>(arch::thread_index());
        const auto piece = static_cast<int>(thread / lanes);
        const auto lane = static_cast<int>(thread % lanes);
        const int head = min(-(misalignment() / element_bytes) & (width - 1), ranges_.length);
        const int end_of_runs = head + ((ranges_.length - head) & -width);
        const int first_run = head + lane * width;
        const int loose = lane < head ? lane : end_of_runs + lane - head;
        const Long address =
            first_address_ + (piece * ranges_.distance + first_run) * element_bytes;
        return {.in_memory = pointer_to<T>(arch::settled(address)),
                .in_lds = arch::settled_in_lds(in_lds(piece) + first_run),
                .to_end_of_runs = end_of_runs - first_run,
                .to_loose = loose - first_run,
                .has_loose = loose < ranges_.length};
    }

    WAVETILE_DEVICE static void for_each_run(const Share& share, const auto& visit) {
        WAVETILE_UNROLL
        for (int turn = 0; turn < turns; ++turn) {
            if (turn * turn_step < share.to_end_of_runs) visit(turn);
        }
    }

    bool is_present_;
    Long first_address_;
    /// A range is as misaligned there as it is in memory.
    T* in_lds_;
    SpacedRanges ranges_;
    StagedRanges<pieces, capacity, List<Rest...>> rest_;
};

}  // namespace wavetile::detail
