// A task is an operation and a problem, both as plain values. It lists the kernels that they could
// use, and finds one by its tiling or its name.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "wavetile/kernel/staged/staged_layout.hpp"
#include "wavetile/op/instance/make_record.hpp"
#include "wavetile/op/instance/resolve_tiling.hpp"
#include "wavetile/op/plan/plan_base.hpp"
#include "wavetile/tune/direct_tilings.hpp"
#include "wavetile/tune/element_kind.hpp"
#include "wavetile/tune/tiling_in_name.hpp"
#include "wavetile/tune/tilings.hpp"

namespace wavetile::detail {

/// A kernel that can be described and priced, whether or not it has been compiled.
struct OfferedKernel {
    std::string name;
    KernelRecord record;
    /// With every field that matters filled in.
    Tiling tiling;

    bool is_built_in() const { return record.entry.address != nullptr; }
};

struct Task {
    PlanState state;
    /// As `PlanState::as_planned` gives it. Whoever made the task keeps its contraction alive.
    Call call{};
    Multiply multiply = Multiply::matrix_core;

    bool can_compile() const { return state.operation.epilogue.is_whole; }

    Arithmetic arithmetic(Multiply chosen) const {
        return kind_of(state.operation.input).arithmetic(state.device.target, chosen);
    }

    Result<OfferedKernel> kernel_for(const Tiling& tiling) const {
        const OperationTraits traits =
            state.operation.traits.with_output_repacked(tiling.repacks_output);
        const bool is_swapped = traits.is_swapped(tiling.swap_operands);
        const Arithmetic on_target = arithmetic(tiling.multiply);
        const auto [instance, broken_rule] = resolve(tiling, traits.swapped(is_swapped), on_target);
        if (broken_rule != TilingRule::holds) {
            return Status::unsupported("on {}, {}", facts_of(on_target.target).name,
                                       sentence_of(broken_rule));
        }
        const KernelRecord record =
            record_of(unloaded_entry(instance, on_target), instance, on_target,
                      state.operation.output, is_swapped, tiling.repacks_output);
        const std::string name = name_of(record);
        for (const KernelRecord& built_in : state.built_in) {
            if (name_of(built_in) == name) return offered(built_in);
        }
        if (can_compile()) return offered(record);
        return Status::unsupported(
            "{} is not in the program, and the epilogue's source is not known: define it with "
            "WAVETILE_EPILOGUE",
            kept(name));
    }

    Result<OfferedKernel> kernel_named(const std::string& name) const {
        for (const KernelRecord& built_in : state.built_in) {
            if (name_of(built_in) == name) return offered(built_in);
        }
        Status refusal = Status::invalid("this operation has no instance named {}", kept(name));
        if (auto tiling = tiling_in_name(name)) {
            for (const bool swap_operands : {true, false}) {
                // Both orders of the narrow loads would have one name.
                if (swap_operands && tiling->loads == Loads::narrow) continue;
                tiling->swap_operands = swap_operands;
                const auto kernel = kernel_for(*tiling);
                if (kernel && kernel->name == name) return *kernel;
                if (!kernel && !swap_operands) refusal = kernel.status();
            }
        }
        return refusal;
    }

    /// The built-in ones first. None is there twice.
    std::vector<OfferedKernel> kernels() const {
        std::vector<OfferedKernel> all;
        for (const KernelRecord& built_in : state.built_in) all.push_back(offered(built_in));
        const TilingList general = offered_tilings(arithmetic(multiply));
        std::vector<Tiling> tilings(general.begin(), general.end());
        for (const Tiling& tiling : stencil_tilings()) tilings.push_back(tiling);
        // Channels-first backward data in several phases may write through the workspace instead.
        if (call.contraction->gemm_count() > 1 &&
            state.operation.traits.output_order == MatrixOrder::column_major) {
            for (Tiling tiling : general) {
                tiling.repacks_output = true;
                if (!tiling.swap_operands) tilings.push_back(tiling);
            }
        }
        for (Tiling tiling : tilings) {
            tiling.multiply = multiply;
            auto kernel = kernel_for(tiling);
            bool is_new =
                kernel.ok() && !would_spill(kernel->record.instance, arithmetic(multiply));
            for (const OfferedKernel& known : all) is_new = is_new && known.name != kernel->name;
            if (is_new) all.push_back(*std::move(kernel));
        }
        return all;
    }

    /// Its `kernel` points into the argument.
    Result<Strategy> strategy_for(const OfferedKernel& kernel, const PlanOptions& options) const {
        return choose_strategy({&kernel.record, 1}, call, options, state.device);
    }

private:
    /// How the kernel is launched. It has no code yet.
    static KernelEntry unloaded_entry(const GemmInstance& instance, const Arithmetic& arithmetic) {
        KernelEntry entry{
            .threads = instance.waves_m * instance.waves_n * facts_of(arithmetic.target).wave_size,
            .cluster = cluster_blocks(instance),
            .starts_early = true};
        if (instance.main_loop == MainLoop::staged) {
            entry.lds_bytes = staged_lds_bytes(instance, arithmetic.instruction.m,
                                               arithmetic.input.bytes, arithmetic.sum_bytes);
        } else if (instance.main_loop == MainLoop::halo) {
            entry.lds_bytes = halo_lds_bytes(instance, arithmetic.target);
        } else if (instance.main_loop == MainLoop::depthwise) {
            entry.threads = depthwise_threads;
            entry.lds_bytes = depthwise_lds_bytes(instance, arithmetic.sum_bytes);
        } else {
            entry.threads = async_threads(instance);
            entry.lds_bytes = async_lds_bytes(instance);
        }
        return entry;
    }

    /// The direct kernels' tilings that suit the problem.
    std::vector<Tiling> stencil_tilings() const {
        const StencilKind kind = state.operation.traits.stencil;
        if (kind == StencilKind::none) return {};
        Call whole = call;
        whole.is_swapped = false;
        whole.keeps_axes = true;
        Stencil widest{};
        const Status status = for_each_gemm(whole, [&](const GemmViews& views) {
            const auto stencil = StencilReader::read(views, kind == StencilKind::filter_gradient,
                                                     state.operation.input.bytes);
            if (!stencil) return stencil.status();
            // The phases of backward data differ in their taps.
            const Pixel taps = widest.taps;
            widest = *stencil;
            for (int axis = 0; axis < image_axis; ++axis) {
                widest.taps[axis] = max(widest.taps[axis], taps[axis]);
            }
            return Status{};
        });
        return status && widest.groups > 0 ? direct_tilings(widest, kind) : std::vector<Tiling>{};
    }

    OfferedKernel offered(const KernelRecord& record) const {
        const GemmInstance& instance = record.instance;
        const bool is_staged = instance.main_loop == MainLoop::staged;
        const bool is_halo = instance.main_loop == MainLoop::halo;
        const bool avoids_cores = is_staged && std::string_view(record.multiply) == "fma" &&
                                  !arithmetic(Multiply::matrix_core).instruction.is_fma;
        return {.name = name_of(record),
                .record = record,
                .tiling = {.m = instance.m,
                           .n = instance.n,
                           .k = instance.k,
                           .main_loop = instance.main_loop,
                           .multiply = avoids_cores ? Multiply::fma : Multiply::matrix_core,
                           .loads = instance.a.is_far ? Loads::narrow : Loads::wide,
                           .swap_operands =
                               record.is_swapped !=
                               state.operation.traits.with_output_repacked(record.repacks_output)
                                   .is_swapped(false),
                           .repacks_output = record.repacks_output,
                           .waves_m = is_staged || is_halo ? instance.waves_m : 0,
                           .waves_n = is_staged ? instance.waves_n : 0,
                           .stages = is_asynchronous(instance.main_loop) ? instance.stages : 0,
                           .cluster = instance.cluster > 1 ? instance.cluster : 0,
                           .depth_parts = instance.depth_parts > 1 ? instance.depth_parts : 0,
                           .blocks_per_unit = is_halo ? instance.blocks_per_unit : 0,
                           .wave_rows = instance.wave_rows,
                           .taps_down = instance.taps_down,
                           .taps_across = instance.taps_across,
                           .stride = instance.stride}};
    }
};

}  // namespace wavetile::detail
