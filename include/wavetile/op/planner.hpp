// Picks a kernel for a call that may use a workspace, with any repacking and splitting, and runs
// it.
#pragma once

#include "wavetile/op/plan_types.hpp"
#include "wavetile/op/repacking.hpp"
#include "wavetile/op/run_direct.hpp"

namespace wavetile::detail {

/// The kernels that only plans launch.
struct HelperKernels {
    KernelEntry add_parts;
    /// By the source's order. Their addresses are null if no kernel uses TMA.
    Array<KernelEntry, 2> repack;
};

struct Strategy {
    const KernelRecord* kernel = nullptr;
    /// By the operands' roles.
    Array<bool, 2> repacks{};
    PlanOptions options;
    /// The workspace holds the repacked operands, and then the partial sums.
    Long workspace_bytes = 0;
    double cycles = 0;
    /// What the options came to. It is `automatic` if the call's GEMMs differ in it.
    Split split = Split::none;
    int parts = 0;

    bool repacks_any() const { return repacks[first_operand] || repacks[second_operand]; }
};

/// Each section of the workspace starts on a cache line.
inline Long padded_to_sections(Long bytes) { return round_up<Long>(bytes, 256); }

/// The cheapest way of sharing out a GEMM whose partial sums fit in `room`.
WAVETILE_NOINLINE inline Result<Schedule> choose_schedule(const KernelRecord& kernel,
                                                          const GemmSize& size,
                                                          const PlanOptions& options, Long room,
                                                          const Device& device) {
    const Schedule whole = make_schedule(kernel.instance, size);
    const int workers = parallel_workers(kernel.instance, device);
    Schedule best = whole;
    if (options.split == Split::stream_k) {
        best = with_stream_k(whole, workers);
    } else if (options.split == Split::split_k && options.parts > 0) {
        best = with_split_k(whole, options.parts);
    } else if (options.split != Split::none) {
        const auto consider = [&](const Schedule& candidate) {
            if (partial_sum_bytes(candidate, kernel) <= room &&
                gemm_cycles(kernel, candidate, device) < gemm_cycles(kernel, best, device)) {
                best = candidate;
            }
        };
        for (int rounds = 1; rounds <= 3; ++rounds) {
            consider(with_split_k(whole, rounds * workers / whole.whole_tiles));
        }
        for (int parts = 2; parts < workers / whole.whole_tiles; parts *= 2) {
            consider(with_split_k(whole, parts));
        }
        if (options.split == Split::automatic) consider(with_stream_k(whole, workers));
    }
    if (partial_sum_bytes(best, kernel) <= room) return best;
    return Status::unsupported(
        "the split that was asked for needs {} bytes, but workspace_limit leaves {}",
        partial_sum_bytes(best, kernel), room);
}

/// What `walk` meets, in the order of launching.
struct StrategyVisitor {
    FunctionRef<Status(const Repacking&, const void* source, void* destination)> repack;
    FunctionRef<Status(const Call&, const GemmViews&, const Schedule&, LoweredGemm&)> gemm;
};

/// Goes through a strategy's launches. Pricing, describing and running are all this one walk, so
/// they cannot disagree.
WAVETILE_NOINLINE inline Status walk(const Strategy& strategy, Call call, const Device& device,
                                     void* workspace, const StrategyVisitor& visitor) {
    const KernelRecord& kernel = *strategy.kernel;
    call.is_swapped = kernel.is_swapped;
    const auto workspace_at = [&](Long offset) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): while planning, the workspace is null.
        return reinterpret_cast<void*>(reinterpret_cast<Long>(workspace) + offset);
    };
    Long used = 0;
    for (const Role role : {first_operand, second_operand}) {
        if (!strategy.repacks[role]) continue;
        const AccessForm& form = role == call.a_role() ? kernel.instance.a : kernel.instance.b;
        const Repacking repacking =
            plan_repacking(call.tensors[role], form.order, kernel.input.bytes);
        if (!repacking.is_possible()) {
            return Status::unsupported("{} cannot be repacked", call.names[role]);
        }
        WAVETILE_TRY(visitor.repack(repacking, call.tensors[role].data, workspace_at(used)));
        call.tensors[role] = repacking.packed;
        call.tensors[role].data = workspace_at(used);
        used += padded_to_sections(repacking.bytes);
    }
    const auto limit =
        static_cast<Long>(min<std::size_t>(strategy.options.workspace_limit, Long{1} << 60));
    if (used > limit) {
        return Status::unsupported("repacking needs {} bytes, but workspace_limit is {}", used,
                                   limit);
    }

    LoweredGemm lowered;
    return for_each_gemm(call, [&](const GemmViews& views) -> Status {
        WAVETILE_TRY(kernel.lower(kernel, call, views, lowered));
        const auto schedule =
            choose_schedule(kernel, lowered.size, strategy.options, limit - used, device);
        if (!schedule) return schedule.status();
        lowered.output->partial_sums = workspace_at(used);
        return visitor.gemm(call, views, *schedule, lowered);
    });
}

/// Fills in the strategy's cycles, workspace and split.
WAVETILE_NOINLINE inline Status price(Strategy& strategy, Call call, const Device& device) {
    call.extras = nullptr;
    Long partial_bytes = 0;
    const auto repack = [&](const Repacking& repacking, const void*, void*) {
        strategy.workspace_bytes += padded_to_sections(repacking.bytes);
        strategy.cycles += copy_cycles(repacking.bytes, device);
        return Status{};
    };
    bool is_first = true;
    const auto gemm = [&](const Call&, const GemmViews&, const Schedule& schedule, LoweredGemm&) {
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
        partial_bytes = max(partial_bytes, partial_sum_bytes(schedule, *strategy.kernel));
        strategy.cycles += gemm_cycles(*strategy.kernel, schedule, device);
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

inline AddPartsJob add_parts_job(const GemmInstance& instance, const Schedule& schedule,
                                 const Output& output) {
    const bool is_transposed = instance.output.order == MatrixOrder::column_major;
    const int rows = instance.m * instance.cluster;
    const int lines = is_transposed ? instance.n : rows;
    const int columns = is_transposed ? rows : instance.n;
    AddPartsJob job{.output = output,
                    .schedule = schedule,
                    .tile_lines = lines,
                    .tile_columns = columns,
                    .is_transposed = is_transposed};
    job.output.is_vector &= instance.output.vector > 1;
    const int vectors = columns / (job.output.is_vector ? output_vector : 1);
    job.vectors_per_line = FastDivisor::of(vectors);
    job.blocks_per_tile = FastDivisor::of(ceil_div(lines * vectors, add_parts_threads));
    return job;
}

inline int blocks_of(const AddPartsJob& job) {
    return job.schedule.shared_tiles * job.blocks_per_tile.divisor;
}

WAVETILE_NOINLINE inline Status execute(const Strategy& strategy, const HelperKernels& helpers,
                                        const Call& call, const Device& device, void* workspace,
                                        Stream stream) {
    const KernelRecord& kernel = *strategy.kernel;
    const auto repack = [&](const Repacking& repacking, const void* source, void* destination) {
        const RepackJob job = repacking.job(source, destination);
        const KernelEntry& entry = helpers.repack[static_cast<int>(repacking.source_order())];
        return backend::launch(entry, &job, static_cast<int>(repacking.blocks()), stream);
    };
    const auto gemm = [&](const Call& repacked, const GemmViews&, const Schedule& schedule,
                          LoweredGemm& lowered) -> Status {
        WAVETILE_TRY(launch_gemm(kernel, repacked, schedule, device, lowered, stream));
        if (schedule.shares == 0) return {};
        const AddPartsJob job = add_parts_job(kernel.instance, schedule, *lowered.output);
        new (lowered.bytes) AddPartsJob(job);
        append_extras(repacked, sizeof(job), lowered);
        return backend::launch(helpers.add_parts, lowered.bytes, blocks_of(job), stream);
    };
    return walk(strategy, call, device, workspace, {repack, gemm});
}

}  // namespace wavetile::detail
