// The kernel that reduces groups of elements, and may then rewrite each element by what it found:
// reductions, softmax and the norms. A group is the elements that differ only on the reduced axes.
//
// A `Pass` says what is computed. The job's operands are in the order of its lists.
//
//     Held          Inputs<...>, which both sweeps read, and which stay in registers if they fit
//     Late          Inputs<...>, which only the second sweep reads
//     Written       Outputs<T>, or Outputs<> if there is no second sweep
//     Known         Array<float, n>: the inputs that have one value for each group
//     Summaries     Outputs<...>, with one value for each group
//     State         whole words; an empty struct if there is no first sweep
//     has_long_rows, folds      declared if it has kernels for `long_row_threads`, `GroupJob::fold`
//
//     State gather(batch, known)      of a few elements: `batch.for_each(f)` calls `f(held...)`
//     State merge(State, State)       `nothing()` gives the state of no elements
//     summarise(State, known)         the summaries
//     rewriter(State, known)          a function from `(held..., late...)` to what is written
#pragma once

#include "wavetile/kernel/layer_kernel.hpp"
#include "wavetile/tile/block_merge.hpp"

namespace wavetile::detail {

/// If it `runs_along`, a run's elements belong to one group. Otherwise each has its own.
template <class Pass, int width, bool runs_along, int lanes>
class GroupLane {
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

public:
    WAVETILE_DEVICE explicit GroupLane(const GroupJob& job)
        : job_(job), pass_(job.tensors.functor.as<Pass>()), members_(1 << job.member_bits) {
        const int thread = arch::thread_index();
        const int groups = lanes >> job.member_bits;
        part_ = arch::block_index();
        const int tile = job.tiles.split_off(part_);
        // Neighbouring lanes take neighbouring runs.
        constexpr int thread_bits = lanes == long_row_threads ? 9 : 8;
        static_assert(lanes == 1 << thread_bits);
        member_ = runs_along ? thread & (members_ - 1) : thread >> (thread_bits - job.member_bits);
        group_ =
            Long{tile} * groups + (runs_along ? thread >> job.member_bits : thread & (groups - 1));
        has_group_ = group_ < job.tensors.walks[kept_side].count;

        first_ = part_ * job.part_length + member_;
        const Long end = min((part_ + 1) * job.part_length, job.tensors.spacing.starts);
        if (has_group_ && first_ < end) chunks_ = ((end - first_ - 1) >> job.member_bits) + 1;
        held_origins_ = kept_addresses<Held::count>(job.tensors, 0, group_);
    }

    WAVETILE_DEVICE void run(Byte* lds) {
        if constexpr (!__is_empty(State)) {
            if (!find_states(lds)) return;
        }
        if constexpr (Pass::Written::count > 0) {
            if (chunks_ > 0 && operand(first_written).address != 0) rewrite();
        }
    }

private:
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

    WAVETILE_DEVICE const LayerOperand& operand(int index) const {
        return job_.tensors.operands[index];
    }

    /// False if this launch goes no further.
    WAVETILE_DEVICE bool find_states(Byte* lds) {
        const GroupPhase phase = job_.phase;
        if (phase == GroupPhase::apply) {
            if (has_group_) load_whole_states();
            return true;
        }
        states_ = Array<State, columns>::filled(pass_.nothing());
        if (finishes()) {
            merge_parts();
        } else {
            gather();
        }
        const int nearest = runs_along ? 1 : lanes >> job_.member_bits;
        const auto merge = [&](const State& a, const State& b) { return pass_.merge(a, b); };
        if (columns > 1 && members_ >= columns) {
            merge_by_columns<lanes>(states_, nearest, nearest * members_, lds, merge);
        } else {
            merge_across_lanes<lanes>(states_, nearest, nearest * members_, lds, merge);
        }

        if (has_group_ && member_ == 0) {
            if (phase != GroupPhase::whole) store_states();
            if (phase != GroupPhase::gather) summarise();
        }
        return phase == GroupPhase::whole;
    }

    WAVETILE_DEVICE Long start_of(Long chunk) const { return first_ + (chunk << job_.member_bits); }

    WAVETILE_DEVICE void load_chunk(Long chunk) {
        chunk_.filled = job_.tensors.spacing.filled_from(start_of(chunk));
        auto addresses = moved(held_origins_, job_.tensors, 0, reduced_side, start_of(chunk));
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot > 0 && slot >= chunk_.filled) break;
            chunk_.runs[slot].load(&operand(0), addresses.begin());
            step_to_next_slot(addresses, &operand(0));
        }
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) chunk_.runs[slot].spread(&operand(0));
    }

    WAVETILE_DEVICE Array<Known, columns> load_known() const {
        const auto addresses = kept_addresses<Known::size()>(job_.tensors, first_known, group_);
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

    WAVETILE_DEVICE void gather() {
        if (chunks_ == 0) return;
        const auto known = load_known();
        WAVETILE_NO_UNROLL
        for (Long chunk = 0; chunk < chunks_; ++chunk) {
            load_chunk(chunk);
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                states_[column] = pass_.merge(states_[column],
                                              pass_.gather(Batch{chunk_, column}, known[column]));
            }
        }
    }

    static constexpr int state_words = state_bytes<State> / 4;

    /// Then the operands that have a value for each group have no strides, but only a step.
    WAVETILE_DEVICE bool is_folded() const {
        return columns > 1 && requires { Pass::folds; } && job_.fold.divisor > 1;
    }

    WAVETILE_DEVICE int folded_group(int column) const {
        return job_.fold.quotient(static_cast<int>(group_) * columns + column);
    }

    WAVETILE_DEVICE Word* whole_state(Long group) const {
        return job_.whole_states + group * state_words;
    }
    WAVETILE_DEVICE Word* part_state(int column, int part) const {
        return job_.part_states + ((group_ * columns + column) * job_.parts + part) * state_words;
    }

    WAVETILE_DEVICE void load_whole_states() {
        if (!is_folded()) {
            states_ = load_states<columns>(whole_state(group_ * columns));
            return;
        }
        WAVETILE_UNROLL
        for (int column = 0; column < columns; ++column) {
            states_[column] = load_states<1>(whole_state(folded_group(column)))[0];
        }
    }

    template <int count>
    WAVETILE_DEVICE static Array<State, count> load_states(const Word* first) {
        constexpr int piece = count % 4 == 0 ? 4 : 1;
        Array<Vector<Word, piece>, count * state_words / piece> pieces{};
        WAVETILE_UNROLL
        for (int i = 0; i < pieces.size(); ++i) {
            pieces[i] = arch::load<arch::Space::global, piece>(first + i * piece);
        }
        return bit_cast<Array<State, count>>(pieces);
    }

    WAVETILE_DEVICE void store_states() const {
        WAVETILE_UNROLL
        for (int column = 0; column < columns; ++column) {
            const auto words = bit_cast<Array<Vector<Word, 1>, state_words>>(states_[column]);
            Word* const first = finishes() ? whole_state(group_) : part_state(column, part_);
            WAVETILE_UNROLL
            for (int i = 0; i < state_words; ++i) {
                arch::store<arch::Space::global>(first + i, words[i]);
            }
        }
    }

    /// One variant finishes for all, since it gives each group the most lanes.
    WAVETILE_DEVICE bool finishes() const {
        return width == 1 && runs_along && job_.phase == GroupPhase::finish;
    }

    WAVETILE_DEVICE void merge_parts() {
        WAVETILE_NO_UNROLL
        for (int part = member_; has_group_ && part < job_.parts; part += members_) {
            states_[0] = pass_.merge(states_[0], load_states<1>(part_state(0, part))[0]);
        }
    }

    WAVETILE_DEVICE void summarise() const {
        using Summaries = typename Pass::Summaries;
        if constexpr (Summaries::count > 0) {
            const auto known = load_known();
            const auto addresses =
                kept_addresses<Summaries::count>(job_.tensors, first_summary, group_);
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                const auto summaries = pass_.summarise(states_[column], known[column]);
                const Array<decltype(pass_.summarise(State{}, Known{})), 1> one{summaries};
                store_runs(Summaries{}, one, [&](int i, int /*bytes*/) {
                    const LayerOperand& output = operand(first_summary + i);
                    return RunDestination{addresses[i] + column * output.step, output.address != 0};
                });
            }
        }
    }

    /// It goes backwards. The last chunk is still in registers, and those before it are the
    /// likeliest to be still in the cache.
    WAVETILE_DEVICE void rewrite() {
        const auto known = load_known();
        Array<decltype(pass_.rewriter(State{}, Known{})), columns> rewriters{};
        WAVETILE_UNROLL
        for (int column = 0; column < columns; ++column) {
            rewriters[column] = pass_.rewriter(states_[column], known[column]);
        }
        const auto origins = kept_addresses<Late::count + 1>(job_.tensors, first_late, group_);

        bool is_loaded = job_.phase == GroupPhase::whole;
        WAVETILE_NO_UNROLL
        for (Long chunk = chunks_ - 1; chunk >= 0; --chunk) {
            if (!is_loaded) load_chunk(chunk);
            is_loaded = false;
            auto addresses =
                moved(origins, job_.tensors, first_late, reduced_side, start_of(chunk));
            WAVETILE_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                if (slot > 0 && slot >= chunk_.filled) break;
                ElementRuns<width, Late> late{};
                late.load(&operand(first_late), addresses.begin());
                late.spread(&operand(first_late));
                Array<float, width> results{};
                WAVETILE_UNROLL
                for (int i = 0; i < width; ++i) {
                    results[i] = chunk_.runs[slot].call(
                        [&](auto... held) { return late.call(rewriters[i % columns], i, held...); },
                        i);
                }
                store_runs(typename Pass::Written{}, results, [&](int /*output*/, int /*bytes*/) {
                    return RunDestination{addresses[Late::count]};
                });
                step_to_next_slot(addresses, &operand(first_late));
            }
        }
    }

    const GroupJob& job_;
    Pass pass_;
    int members_;
    int member_ = 0;
    int part_ = 0;
    Long group_ = 0;
    /// Lanes past the last group have no elements, but must still take part in merging.
    bool has_group_ = false;
    Long first_ = 0;
    Long chunks_ = 0;
    Array<Long, Held::count> held_origins_{};
    Chunk chunk_{};
    Array<State, columns> states_{};
};

template <class Pass, int width, bool runs_along, int lanes>
struct GroupKernel
    : LayerKernel<GroupJob, lanes,
                  group_lds_bytes(state_bytes<typename Pass::State>, width, runs_along, lanes)> {
    /// With fewer lanes on a compute unit, too few loads would be in flight.
    static constexpr int blocks_per_unit = long_row_threads / lanes;

    WAVETILE_DEVICE static void run(const GroupJob& job, Byte* lds) {
        GroupLane<Pass, width, runs_along, lanes> lane(job);
        begin_in_order(false);
        lane.run(lds);
    }
};

}  // namespace wavetile::detail
