// The kernel for any groups: of any length, on any axes, and shared by any number of blocks.
#pragma once

#include "wavetile/kernel/layer/group_member.hpp"

namespace wavetile::detail {

template <class Pass, int width, bool runs_along>
class GroupLane {
    using Member = GroupMember<Pass, width, runs_along, layer_threads>;
    using State = typename Pass::State;
    using Held = typename Pass::Held;
    using Late = typename Pass::Late;
    static constexpr int slots = Member::slots;
    static constexpr int columns = Member::columns;
    static constexpr int first_late = Member::first_late;

public:
    WAVETILE_DEVICE explicit GroupLane(const GroupJob& job)
        : job_(job), part_(arch::block_index()), own_(job, job.tiles.split_off(part_)) {
        first_ = part_ * job.part_length + own_.member;
        const Long end = min((part_ + 1) * job.part_length, job.tensors.spacing.starts);
        if (own_.has_group && first_ < end) chunks_ = ((end - first_ - 1) >> job.member_bits) + 1;
        held_origins_ = kept_addresses<Held::count>(job.tensors, 0, own_.group);
    }

    WAVETILE_DEVICE void run(Byte* lds) {
        if constexpr (!__is_empty(State)) {
            if (!find_states(lds)) return;
        }
        if constexpr (Pass::Written::count > 0) {
            if (chunks_ > 0 && own_.operand(Member::first_written).address != 0) rewrite();
        }
    }

private:
    /// False if this launch goes no further.
    WAVETILE_DEVICE bool find_states(Byte* lds) {
        const GroupPhase phase = job_.phase;
        if (phase == GroupPhase::apply) {
            if (own_.has_group) load_whole_states();
            return true;
        }
        own_.states = Array<State, columns>::filled(own_.pass.nothing());
        if (finishes()) {
            merge_parts();
        } else {
            gather();
        }
        own_.merge_states(lds);

        if (own_.has_group && own_.member == 0) {
            if (phase != GroupPhase::whole) store_states();
            if (phase != GroupPhase::gather) own_.summarise();
        }
        return phase == GroupPhase::whole;
    }

    WAVETILE_DEVICE Long start_of(Long chunk) const { return first_ + (chunk << job_.member_bits); }

    WAVETILE_DEVICE void load_chunk(Long chunk) {
        own_.chunk.filled = job_.tensors.spacing.filled_from(start_of(chunk));
        auto addresses = moved(held_origins_, job_.tensors, 0, reduced_side, start_of(chunk));
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot > 0 && slot >= own_.chunk.filled) break;
            own_.chunk.runs[slot].load(&own_.operand(0), addresses.begin());
            step_to_next_slot(addresses, &own_.operand(0));
        }
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) own_.chunk.runs[slot].spread(&own_.operand(0));
    }

    WAVETILE_DEVICE void gather() {
        if (chunks_ == 0) return;
        const auto known = own_.load_known();
        WAVETILE_NO_UNROLL
        for (Long chunk = 0; chunk < chunks_; ++chunk) {
            load_chunk(chunk);
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                own_.states[column] = own_.pass.merge(
                    own_.states[column],
                    own_.pass.gather(typename Member::Batch{own_.chunk, column}, known[column]));
            }
        }
    }

    static constexpr int state_words = state_bytes<State> / 4;

    WAVETILE_DEVICE Word* whole_state(Long group) const {
        return job_.whole_states + group * state_words;
    }
    WAVETILE_DEVICE Word* part_state(int column, int part) const {
        return job_.part_states +
               ((own_.group * columns + column) * job_.parts + part) * state_words;
    }

    WAVETILE_DEVICE void load_whole_states() {
        if (!own_.is_folded()) {
            own_.states = load_states<columns>(whole_state(own_.group * columns));
            return;
        }
        WAVETILE_UNROLL
        for (int column = 0; column < columns; ++column) {
            own_.states[column] = load_states<1>(whole_state(own_.folded_group(column)))[0];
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
            const auto words = bit_cast<Array<Vector<Word, 1>, state_words>>(own_.states[column]);
            Word* const first = finishes() ? whole_state(own_.group) : part_state(column, part_);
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
        for (int part = own_.member; own_.has_group && part < job_.parts; part += own_.members) {
            own_.states[0] =
                own_.pass.merge(own_.states[0], load_states<1>(part_state(0, part))[0]);
        }
    }

    /// It goes backwards. The last chunk is still in registers, and those before it are the
    /// likeliest to be still in the cache.
    WAVETILE_DEVICE void rewrite() {
        const auto rewriters = own_.rewriters(own_.load_known());
        const auto origins = kept_addresses<Late::count + 1>(job_.tensors, first_late, own_.group);

        bool is_loaded = job_.phase == GroupPhase::whole;
        WAVETILE_NO_UNROLL
        for (Long chunk = chunks_ - 1; chunk >= 0; --chunk) {
            if (!is_loaded) load_chunk(chunk);
            is_loaded = false;
            auto addresses =
                moved(origins, job_.tensors, first_late, reduced_side, start_of(chunk));
            WAVETILE_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                if (slot > 0 && slot >= own_.chunk.filled) break;
                ElementRuns<width, Late> late{};
                late.load(&own_.operand(first_late), addresses.begin());
                late.spread(&own_.operand(first_late));
                own_.rewrite_slot(slot, rewriters, late, addresses[Late::count]);
                step_to_next_slot(addresses, &own_.operand(first_late));
            }
        }
    }

    const GroupJob& job_;
    int part_;
    Member own_;
    Long first_ = 0;
    Long chunks_ = 0;
    Array<Long, Held::count> held_origins_{};
};

template <class Pass, int width, bool runs_along>
struct GroupKernel : LayerKernel<GroupJob, layer_threads,
                                 group_lds_bytes<Pass, width, runs_along, layer_threads>> {
    /// With fewer lanes on a compute unit, too few loads would be in flight.
    static constexpr int blocks_per_unit = 2;

    WAVETILE_DEVICE static void run(const GroupJob& job, Byte* lds) {
        GroupLane<Pass, width, runs_along> lane(job);
        begin_in_order();
        lane.run(lds);
    }
};

}  // namespace wavetile::detail
