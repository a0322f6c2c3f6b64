// What the two kernels on groups share. They reduce groups of elements, and may then rewrite each
// element by what they found: reductions, softmax and the norms. A group is the elements that
// differ only on the reduced axes.
//
// A `Pass` says what is computed. The job's operands are in the order of its lists.
//
//     Held            Inputs<...>, which both sweeps read, and which stay in registers if they fit
//     Late            Inputs<...>, which only the second sweep reads
//     Written         Outputs<T>, or Outputs<> if there is no second sweep
//     Known           Array<float, n>: the inputs that have one value for each group
//     Summaries       Outputs<...>, with one value for each group
//     State           whole words; an empty struct if there is no first sweep
//     resident_lanes  declared only if it has `ResidentKernel`s
//     folds           declared only if it takes `GroupJob::fold`
//
//     State gather(batch, known)      of a few elements: `batch.for_each(f)` calls `f(held...)`
//     State merge(State, State)       `nothing()` gives the state of no elements
//     summarise(State, known)         the summaries
//     rewriter(State, known)          a function from `(held..., late...)` to what is written
#pragma once

#include "wavetile/kernel/layer/group_jobs.hpp"
#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/tile/block_merge.hpp"

namespace wavetile::detail {

/// A lane's place in its group, and what it holds of it. If it `runs_along`, a run's elements
/// belong to one group. Otherwise each has its own.
template <class Pass, int width, bool runs_along, int lanes>
struct GroupMember {
    using State = typename Pass::State;
    using Known = typename Pass::Known;
    using Held = typename Pass::Held;
    using Late = typename Pass::Late;

    static constexpr int slots = group_slots(sizes_of(Held{}), width);
    static constexpr int columns = runs_along ? 1 : width;
    static constexpr int first_late = Held::count;
    static constexpr int first_written = first_late + Late::count;
    static constexpr int first_known = first_written + Pass::Written::count;
    static constexpr int first_summary = first_known + Known::size();

    /// Up to `slots` runs of each held tensor.
    struct Chunk {
        Array<ElementRuns<width, Held>, slots> runs;
        int filled;
    };

    /// A chunk's elements of one group.
    struct Batch {
        const Chunk& chunk;
        int column;

        WAVETILE_DEVICE int size() const { return chunk.filled * (width / columns); }

        WAVETILE_DEVICE void for_each(const auto& visit) const {
            WAVETILE_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                if (slot > 0 && slot >= chunk.filled) continue;
                WAVETILE_UNROLL
                for (int i = 0; i < width / columns; ++i) chunk.runs[slot].call(visit, column + i);
            }
        }
    };

    /// `tile` counts the blocks' sets of groups.
    WAVETILE_DEVICE GroupMember(const GroupJob& given, int tile)
        : job(given), pass(given.tensors.functor.as<Pass>()), members(1 << given.member_bits) {
        const int thread = arch::thread_index();
        const int groups = lanes >> job.member_bits;
        // Neighbouring lanes take neighbouring runs.
        constexpr int thread_bits = lanes == long_row_threads ? 9 : 8;
        static_assert(lanes == 1 << thread_bits);
        member = runs_along ? thread & (members - 1) : thread >> (thread_bits - job.member_bits);
        group =
            Long{tile} * groups + (runs_along ? thread >> job.member_bits : thread & (groups - 1));
        has_group = group < job.tensors.walks[kept_side].count;
    }

    WAVETILE_DEVICE const LayerOperand& operand(int index) const {
        return job.tensors.operands[index];
    }

    /// Then the operands that have a value for each group have no strides, but only a step.
    WAVETILE_DEVICE bool is_folded() const {
        return columns > 1 && requires { Pass::folds; } && job.fold.divisor > 1;
    }

    WAVETILE_DEVICE int folded_group(int column) const {
        return job.fold.quotient(static_cast<int>(group) * columns + column);
    }

    WAVETILE_DEVICE Array<Known, columns> load_known() const {
        const auto addresses = kept_addresses<Known::size()>(job.tensors, first_known, group);
        Array<Known, columns> known{};
        WAVETILE_UNROLL
        for (int i = 0; i < Known::size(); ++i) {
            const LayerOperand& input = operand(first_known + i);
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                known[column][i] = input.stand_in;
                if (input.address == 0) continue;
                const Long step = is_folded() ? folded_group(column) : column;
                const auto* value = pointer_to<const float>(addresses[i] + step * input.step);
                known[column][i] = arch::load<arch::Space::global, 1>(value).get(0);
            }
        }
        return known;
    }

    /// The whole block calls it. It leaves each member with the states of the whole group.
    WAVETILE_DEVICE void merge_states(Byte* lds) {
        const auto merge = [&](const State& a, const State& b) { return pass.merge(a, b); };
        if constexpr (runs_along) {
            states[0] = merge_neighbours(states[0], members, lds, merge);
        } else if (columns > 1 && members >= columns) {
            merge_by_columns<lanes>(states, lanes >> job.member_bits, lanes, lds, merge);
        } else {
            merge_across_lanes<lanes>(states, lanes >> job.member_bits, lanes, lds, merge);
        }
    }

    WAVETILE_DEVICE void summarise() const {
        using Summaries = typename Pass::Summaries;
        if constexpr (Summaries::count > 0) {
            const auto known = load_known();
            const auto addresses =
                kept_addresses<Summaries::count>(job.tensors, first_summary, group);
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                const auto summaries = pass.summarise(states[column], known[column]);
                const Array<decltype(pass.summarise(State{}, Known{})), 1> one{summaries};
                store_runs(Summaries{}, one, [&](int i, int /*bytes*/) {
                    const LayerOperand& output = operand(first_summary + i);
                    return RunDestination{addresses[i] + column * output.step, output.address != 0};
                });
            }
        }
    }

    WAVETILE_DEVICE auto rewriters(const Array<Known, columns>& known) const {
        Array<decltype(pass.rewriter(State{}, Known{})), columns> all{};
        WAVETILE_UNROLL
        for (int column = 0; column < columns; ++column) {
            all[column] = pass.rewriter(states[column], known[column]);
        }
        return all;
    }

    WAVETILE_DEVICE void rewrite_slot(int slot, const auto& rewriters,
                                      const ElementRuns<width, Late>& late, Long address) const {
        Array<float, width> results{};
        WAVETILE_UNROLL
        for (int i = 0; i < width; ++i) {
            results[i] = chunk.runs[slot].call(
                [&](auto... held) { return late.call(rewriters[i % columns], i, held...); }, i);
        }
        store_runs(typename Pass::Written{}, results,
                   [&](int /*output*/, int /*bytes*/) { return RunDestination{address}; });
    }

    const GroupJob& job;
    Pass pass;
    int members;
    int member = 0;
    Long group = 0;
    /// Lanes past the last group have no elements, but must still take part in merging.
    bool has_group = false;
    Chunk chunk{};
    Array<State, columns> states{};
};

}  // namespace wavetile::detail
