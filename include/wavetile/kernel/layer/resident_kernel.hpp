// The kernel for the usual groups of softmax and layer norm: those on one axis, which a block's
// registers hold whole. It has none of `GroupKernel`'s loops and cases, and so needs few enough
// registers that twice the lanes, and twice the loads, are in flight.
#pragma once

#include "wavetile/kernel/layer/group_member.hpp"

namespace wavetile::detail {

/// The held and the written tensors are present. No tensor is broadcast along a run.
template <class Pass, bool runs_along, int lanes>
struct ResidentKernel
    : LayerKernel<GroupJob, lanes, group_lds_bytes<Pass, pass_width<Pass>, runs_along, lanes>> {
    static constexpr int width = pass_width<Pass>;
    using Member = GroupMember<Pass, width, runs_along, lanes>;
    static constexpr int blocks_per_unit = Pass::resident_lanes.of(runs_along) / lanes;

    WAVETILE_DEVICE static void run(const GroupJob& job, Byte* lds) {
        Member own(job, arch::block_index());
        const bool has_work = own.has_group && own.member < job.tensors.spacing.starts;
        own.chunk.filled = has_work ? job.tensors.spacing.filled_from(own.member) : 0;
        auto addresses = first_runs<Pass::Held::count>(own, 0);
        begin_in_order();

        WAVETILE_UNROLL
        for (int slot = 0; slot < Member::slots; ++slot) {
            if (slot < own.chunk.filled) own.chunk.runs[slot].load_packed(addresses.begin(), 0);
            step_to_next_slot(addresses, &own.operand(0));
        }
        Array<typename Pass::Known, Member::columns> known{};
        own.states = decltype(own.states)::filled(own.pass.nothing());
        if (has_work) {
            known = own.load_known();
            WAVETILE_UNROLL
            for (int column = 0; column < Member::columns; ++column) {
                own.states[column] =
                    own.pass.gather(typename Member::Batch{own.chunk, column}, known[column]);
            }
        }
        own.merge_states(lds);
        if (!has_work) return;
        if (own.member == 0) own.summarise();
        rewrite(own, own.rewriters(known));
    }

private:
    template <int count>
    WAVETILE_DEVICE static Array<Long, count> first_runs(const Member& own, int first_operand) {
        auto addresses = kept_addresses<count>(own.job.tensors, first_operand, own.group);
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) {
            addresses[i] += own.member * own.operand(first_operand + i).strides[reduced_side][0];
        }
        return addresses;
    }

    WAVETILE_DEVICE static void rewrite(const Member& own, const auto& rewriters) {
        using Late = typename Pass::Late;
        const LayerOperand* const operands = &own.operand(Member::first_late);
        auto addresses = first_runs<Late::count + 1>(own, Member::first_late);
        ElementRuns<width, Late> late{};
        late.fill_with_stand_ins(operands);
        WAVETILE_UNROLL
        for (int slot = 0; slot < Member::slots; ++slot) {
            if (slot > 0 && slot >= own.chunk.filled) break;
            late.load_present(operands, addresses.begin());
            own.rewrite_slot(slot, rewriters, late, addresses[Late::count]);
            step_to_next_slot(addresses, operands);
        }
    }
};

}  // namespace wavetile::detail
