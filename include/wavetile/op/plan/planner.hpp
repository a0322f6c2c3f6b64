// Picks a kernel for a call that may use a workspace, with any repacking and splitting.
#pragma once

#include "wavetile/op/plan/division.hpp"
#include "wavetile/op/plan/repacking.hpp"
#include "wavetile/op/plan_types.hpp"

namespace wavetile::detail {

struct Strategy {
    const KernelRecord* kernel = nullptr;
    /// By the operands' roles.
    Array<bool, 2> repacks{};
    PlanOptions options{};
    /// The workspace holds the repacked tensors, and then the partial sums.
    Long workspace_bytes = 0;
    double cycles = 0;
    int launches = 0;
    /// What the options came to. It is `automatic` if the call's GEMMs differ in it.
    Split split = Split::none;
    int parts = 0;

    bool repacks_any() const { return repacks[first_operand] || repacks[second_operand]; }
};

/// Each section of the workspace starts on a cache line.
inline Long padded_to_sections(Long bytes) { return round_up<Long>(bytes, 256); }

/// The cheapest way of sharing out a GEMM whose partial sums fit in `room`.
WAVETILE_NOINLINE inline Division cheapest_split(const KernelRecord& kernel, const GemmSize& size,
                                                 const PlanOptions& options, Long room,
                                                 const Device& device) {
    const Schedule whole = make_schedule(kernel.instance, size);
    const int workers = parallel_workers(kernel.instance, device);
    const auto divide = [&](const Schedule& schedule) {
        return divide_gemm(kernel, size, schedule, device);
    };
    if (options.split == Split::stream_k) return divide(with_stream_k(whole, workers));
    if (options.split == Split::split_k && options.parts > 0) {
        return divide(with_split_k(whole, options.parts));
    }

    Division best = divide(whole);
    if (options.split == Split::none) return best;
    // Splitting its parts again gains nothing over a kernel without them.
    if (options.split == Split::automatic && kernel.instance.depth_parts > 1) return best;
    const auto consider = [&](const Schedule& schedule) {
        const Division candidate = divide(schedule);
        if (candidate.partial_bytes <= room && candidate.cycles < best.cycles) best = candidate;
    };
    for (int rounds = 1; rounds <= 3; ++rounds) {
        consider(with_split_k(whole, rounds * workers / whole.whole_tiles));
    }
    for (int parts = 2; parts < workers / whole.whole_tiles; parts *= 2) {
        consider(with_split_k(whole, parts));
    }
    if (options.split == Split::automatic) consider(with_stream_k(whole, workers));
    return best;
}

WAVETILE_NOINLINE inline Result<Division> choose_division(const KernelRecord& kernel,
                                                          const LoweredGemm& lowered,
                                                          const PlanOptions& options, Long room,
                                                          const Device& device) {
    int shares = 0;
    if (kernel.instance.is_filter_gradient) {
        shares = options.split == Split::none      ? 1
                 : options.split == Split::split_k ? options.parts
                                                   : 0;
    }
    const Division division = is_direct(kernel.instance.main_loop)
                                  ? divide_stencil(kernel, lowered, shares, device)
                                  : cheapest_split(kernel, lowered.size, options, room, device);
    if (division.partial_bytes <= room) return division;
    return Status::unsupported(
        "the split that was asked for needs {} bytes, but workspace_limit leaves {}",
        division.partial_bytes, room);
}

/// What `walk` meets, in the order of launching.
struct StrategyVisitor {
    FunctionRef<Status(Role, const Repacking&, const RepackJob&)> repack;
    FunctionRef<Status(const GemmViews&, const Division&, LoweredGemm&)> gemm;
};

/// Goes through a strategy's launches. Pricing, describing and running are all this one walk, so
/// they cannot disagree.
WAVETILE_NOINLINE inline Status walk(const Strategy& strategy, Call call, const Device& device,
                                     void* workspace, const StrategyVisitor& visitor) {
    const KernelRecord& kernel = *strategy.kernel;
    call.is_swapped = kernel.is_swapped;
    call.keeps_axes = is_direct(kernel.instance.main_loop);
    Long used = 0;
    for (const Role role : {first_operand, second_operand}) {
        if (!strategy.repacks[role]) continue;
        const AccessForm& form = role == call.a_role() ? kernel.instance.a : kernel.instance.b;
        const Repacking repacking =
            plan_repacking(call.tensors[role], form.order, kernel.input.bytes);
        if (!repacking.is_possible()) {
            return Status::unsupported("{} cannot be repacked", call.names[role]);
        }
        RepackJob job = repacking.job(call.tensors[role].data, moved_by(workspace, used));
        // Each block of a sibling empties its compute unit's cache, which slows a long copy down.
        constexpr int resident_copies = 8;
        job.joins_sibling =
            used > 0 && repacking.blocks() <= Long{resident_copies} * device.compute_units;
        WAVETILE_TRY(visitor.repack(role, repacking, job));
        call.tensors[role] = repacking.packed;
        call.tensors[role].data = moved_by(workspace, used);
        used += padded_to_sections(repacking.bytes);
    }
    const StridedTensor callers_result = call.tensors[result];
    Repacking unpacking{};
    if (kernel.repacks_output && call.contraction->can_repack()) {
        unpacking = plan_unpacking(callers_result, kernel.output.bytes);
    }
    if (unpacking.is_possible()) {
        call.callers_result = &callers_result;
        call.tensors[result] = unpacking.packed;
        call.tensors[result].data = moved_by(workspace, used);
        used += padded_to_sections(unpacking.bytes);
    }
    const auto limit =
        static_cast<Long>(min<std::size_t>(strategy.options.workspace_limit, Long{1} << 60));
    if (used > limit) {
        return Status::unsupported("repacking needs {} bytes, but workspace_limit is {}", used,
                                   limit);
    }

    LoweredGemm lowered;
    bool follows_whole_gemm = false;
    const auto visit_gemm = [&](const GemmViews& views) -> Status {
        WAVETILE_TRY(kernel.lower(kernel, call, views, lowered));
        const auto division =
            choose_division(kernel, lowered, strategy.options, limit - used, device);
        if (!division) return division.status();
        lowered.output->partial_sums = moved_by(workspace, used);
        *lowered.schedule = division->schedule;
        // GEMMs that are split take turns with the workspace.
        lowered.schedule->joins_sibling = follows_whole_gemm && !division->is_split();
        follows_whole_gemm = !division->is_split();
        return visitor.gemm(views, *division, lowered);
    };
    WAVETILE_TRY(for_each_gemm(call, visit_gemm));
    if (!unpacking.is_possible()) return {};
    return visitor.repack(
        result, unpacking,
        unpacking.job(callers_result.data, const_cast<void*>(call.tensors[result].data)));
}

/// Fills in the strategy's cycles, launches, workspace and split.
WAVETILE_NOINLINE inline Status price(Strategy& strategy, const Call& call, const Device& device) {
    Long partial_bytes = 0;
    const auto repack = [&](Role, const Repacking& repacking, const RepackJob&) {
        strategy.workspace_bytes += padded_to_sections(repacking.bytes);
        strategy.cycles += copy_cycles(repacking.bytes, device);
        ++strategy.launches;
        return Status{};
    };
    bool is_first = true;
    const auto gemm = [&](const GemmViews&, const Division& division, LoweredGemm&) {
        const Schedule& schedule = division.schedule;
        const Split split = schedule.shares == 0       ? Split::none
                            : schedule.shares_straddle ? Split::stream_k
                                                       : Split::split_k;
        const int parts = split == Split::split_k ? schedule.shares / schedule.shared_tiles : 0;
        if (std::exchange(is_first, false)) {
            strategy.split = split;
            strategy.parts = parts;
        } else if (split != strategy.split || parts != strategy.parts) {
            const bool is_counted =
                strategy.options.split == Split::split_k && strategy.options.parts > 0;
            strategy.split = is_counted || strategy.options.split == Split::stream_k
                                 ? strategy.options.split
                                 : Split::automatic;
            strategy.parts = is_counted ? strategy.options.parts : 0;
        }
        partial_bytes = max(partial_bytes, division.partial_bytes);
        strategy.cycles += division.cycles;
        strategy.launches += division.is_split() ? 2 : 1;
        return Status{};
    };
    WAVETILE_TRY(walk(strategy, call, device, nullptr, {repack, gemm}));
    strategy.workspace_bytes += partial_bytes;
    return {};
}

WAVETILE_NOINLINE inline Result<Strategy> choose_strategy(const KernelList& kernels,
                                                          const Call& call,
                                                          const PlanOptions& options,
                                                          const Device& device) {
    Strategy best;
    Status refusal;
    for (const KernelRecord& kernel : kernels) {
        // Neither operand, one, the other, both: the first that the kernel takes.
        const int ways =
            kernel.instance.main_loop == MainLoop::tma && call.contraction->can_repack() ? 4 : 1;
        for (int way = 0; way < ways; ++way) {
            Strategy candidate{
                .kernel = &kernel, .repacks = {(way & 1) != 0, (way & 2) != 0}, .options = options};
            const Status status = price(candidate, call, device);
            if (way == 0) refusal = status;
            if (!status) continue;
            if (best.kernel == nullptr || candidate.cycles < best.cycles) best = candidate;
            break;
        }
    }
    if (best.kernel == nullptr) return refusal;
    return best;
}

}  // namespace wavetile::detail
