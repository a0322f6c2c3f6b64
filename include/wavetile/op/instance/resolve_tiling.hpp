// Turns a user's `Tiling` into a complete instance for one target, or finds the rule that it
// breaks.
#pragma once

#include "wavetile/core/vector.hpp"
#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/op/instance/resolve_direct.hpp"
#include "wavetile/op/instance/staged_resources.hpp"

namespace wavetile::detail {

struct Resolution {
    GemmInstance instance;
    TilingRule broken_rule = TilingRule::holds;
};

/// The widest loads that share out evenly; a `vector` of 0 if none does.
constexpr AccessForm loading_form(const OperandTraits& operand, Loads loads, CopyPlan plan,
                                  int element_bytes) {
    const bool is_wide = loads == Loads::wide;
    plan.order = operand.order;
    plan.vector = is_wide && operand.is_contiguous ? widest_access_bytes / element_bytes : 1;
    for (; plan.vector > 0; plan.vector /= 2) {
        if (!plan.divides_evenly()) continue;
        // A transposing lane should write at least 8 bytes of LDS at once, or load no more than 4.
        if (plan.by_rows() || plan.column_loads() * element_bytes >= 8 ||
            plan.vector * element_bytes <= 4 || plan.vector == 1) {
            break;
        }
    }
    return {
        .order = operand.order, .vector = plan.vector, .is_far = !is_wide, .shape = operand.shape};
}

constexpr AccessForm output_form(const OperationTraits& operation, Loads loads) {
    if (loads == Loads::narrow) return {.is_far = true, .shape = operation.output_shape};
    const bool is_row_major = operation.output_order == MatrixOrder::row_major;
    return {.order = operation.output_order,
            .vector = output_vector,
            .is_far = true,
            .shape = is_row_major ? operation.output_shape : transposed(operation.output_shape)};
}

constexpr TilingRule choose_loads(GemmInstance& instance, const OperationTraits& operation,
                                  Loads loads, const Arithmetic& arithmetic, int threads) {
    const int wave_size = facts_of(arithmetic.target).wave_size;
    instance.a = loading_form(operation.a, loads, {instance.m, instance.k, threads, wave_size},
                              arithmetic.input.bytes);
    instance.b = loading_form(operation.b, loads, {instance.n, instance.k, threads, wave_size},
                              arithmetic.input.bytes);
    return instance.a.vector > 0 && instance.b.vector > 0 ? TilingRule::holds
                                                          : TilingRule::lanes_share_loads;
}

/// Prefers 256 threads, and then the squarest tile for each wave, which reads least from LDS.
constexpr TilingRule choose_waves(GemmInstance& instance, const Tiling& tiling,
                                  const Arithmetic& arithmetic) {
    const TargetFacts target = facts_of(arithmetic.target);
    TilingRule outcome = TilingRule::waves_divide_tile;
    int best_penalty = int_max;
    for (int down = 1; down <= 16; ++down) {
        for (int across = 1; down * across * target.wave_size <= 1024; ++across) {
            if ((tiling.waves_m > 0 && down != tiling.waves_m) ||
                (tiling.waves_n > 0 && across != tiling.waves_n) ||
                instance.m % (down * max(arithmetic.instruction.m, 16)) != 0 ||
                instance.n % (across * 32) != 0) {
                continue;
            }
            const int threads = down * across * target.wave_size;
            const int registers = min(256, target.registers_per_unit / threads);
            if (instance.m * instance.n / threads * arithmetic.sum_bytes / 4 > registers / 2) {
                if (outcome != TilingRule::holds) outcome = TilingRule::sums_fit_registers;
                continue;
            }
            const int penalty = (is_power_of_two(threads) ? 0 : 1 << 24) +
                                abs(threads - 256) * 4096 + instance.m / down + instance.n / across;
            if (penalty < best_penalty) {
                best_penalty = penalty;
                instance.waves_m = down;
                instance.waves_n = across;
                outcome = TilingRule::holds;
            }
        }
    }
    return outcome;
}

/// Two blocks on a unit hide more latency than reading ahead does, so they come first.
constexpr void choose_pipeline(GemmInstance& instance, const Arithmetic& arithmetic) {
    const StagedResources resources(instance, arithmetic);
    const int blocks = min(resources.resident_blocks(), 2);
    instance.reads_ahead = !arithmetic.instruction.is_fma && resources.passes() > 1 && blocks > 0;
    if (resources.resident_blocks() < blocks) instance.reads_ahead = false;
    // FMA and single loads need more registers than are counted, so they are not held to two
    // blocks.
    const bool is_held = facts_of(arithmetic.target).wave_size == 64 &&
                         !arithmetic.instruction.is_fma && instance.a.vector > 1 &&
                         instance.b.vector > 1;
    instance.blocks_per_unit = is_held ? max(blocks, 1) : 1;
}

/// 64 bytes, or less where that would be too many single loads for each lane.
constexpr int default_depth(Loads loads, const Arithmetic& arithmetic) {
    const arch::InstructionFacts& instruction = arithmetic.instruction;
    // RDNA 4 cannot read rows of 32 bytes without bank conflicts.
    const bool needs_long_rows = instruction.m == 16 && instruction.depth_groups == 2;
    const int most = loads == Loads::narrow && !needs_long_rows ? 32 : 64;
    return max(min(64 / arithmetic.input.bytes, most), instruction.depth);
}

constexpr TilingRule resolve_staged(GemmInstance& instance, const Tiling& tiling,
                                    const OperationTraits& operation,
                                    const Arithmetic& arithmetic) {
    const TargetFacts target = facts_of(arithmetic.target);
    if (instance.k == 0) instance.k = default_depth(tiling.loads, arithmetic);
    const int row_bytes = instance.k * arithmetic.input.bytes;
    if (!is_power_of_two(row_bytes) || row_bytes < widest_access_bytes ||
        instance.k % arithmetic.instruction.depth != 0) {
        return TilingRule::depth_fits_lds_rows;
    }
    if (instance.cluster != 1) return TilingRule::cluster_fits;
    instance.stages = max(tiling.stages, 1);
    if (instance.stages > 2) return TilingRule::stages_fit_loop;
    if (Long{instance.m + instance.n} * row_bytes * instance.stages > target.lds_bytes) {
        return TilingRule::tiles_fit_lds;
    }
    if (const TilingRule rule = choose_waves(instance, tiling, arithmetic);
        rule != TilingRule::holds) {
        return rule;
    }
    // The store has a piece of LDS for each wave, and those can outgrow the operands.
    if (StagedResources(instance, arithmetic).lds_bytes() > target.lds_bytes) {
        return TilingRule::tiles_fit_lds;
    }
    const int threads = instance.waves_m * instance.waves_n * target.wave_size;
    const TilingRule rule = choose_loads(instance, operation, tiling.loads, arithmetic, threads);
    if (rule == TilingRule::holds) choose_pipeline(instance, arithmetic);
    return rule;
}

constexpr TilingRule resolve_asynchronous(GemmInstance& instance, const Tiling& tiling,
                                          const OperationTraits& operation,
                                          const Arithmetic& arithmetic) {
    if (!arithmetic.has_wgmma || tiling.loads == Loads::narrow) return TilingRule::target_has_wgmma;
    const bool uses_tma = instance.main_loop == MainLoop::tma;
    if (instance.k == 0) instance.k = box_row_bytes / arithmetic.input.bytes;
    if (uses_tma) {
        const bool can_transpose = arithmetic.input.bytes == 2;
        if (!can_transpose && !(operation.a.can_be_row_major && operation.b.can_be_row_major)) {
            return TilingRule::tma_reads_operands;
        }
        instance.a.order = can_transpose ? operation.a.boxed_order : MatrixOrder::row_major;
        instance.b.order = can_transpose ? operation.b.boxed_order : MatrixOrder::row_major;
    }
    const int n_multiple = uses_tma && instance.b.order == MatrixOrder::column_major ? 64 : 32;
    if (instance.m % 64 != 0 || instance.m > 256 || (instance.m == 192 && !uses_tma) ||
        instance.n % n_multiple != 0 || instance.n > 256 ||
        instance.k * arithmetic.input.bytes != box_row_bytes) {
        return TilingRule::tile_fits_wgmma;
    }
    instance.waves_m = instance.m == 256 ? 8 : instance.m / 16;
    // A gathering producer keeps its share of the registers, and three consumers get fewer each.
    const int most_sums = !uses_tma ? 128 : instance.m == 192 ? 96 : 192;
    const int columns = instance.n + (arithmetic.is_8_bit_float ? promoted_columns(instance.n) : 0);
    if (instance.m * columns / (instance.waves_m * 32) > most_sums) {
        return TilingRule::sums_fit_registers;
    }
    if (instance.cluster > (uses_tma && instance.n % (2 * n_multiple) == 0 ? 2 : 1)) {
        return TilingRule::cluster_fits;
    }

    const int lds_bytes = facts_of(arithmetic.target).lds_bytes;
    instance.stages = tiling.stages > 0 ? tiling.stages : 8;
    while (tiling.stages == 0 && instance.stages > 2 && async_lds_bytes(instance) > lds_bytes) {
        --instance.stages;
    }
    if (instance.stages < 2 || async_lds_bytes(instance) > lds_bytes) {
        return TilingRule::tiles_fit_lds;
    }
    if (depth_exchange_bytes(instance) > instance.stages * async_stage_bytes(instance)) {
        return TilingRule::depth_parts_fit;
    }
    return uses_tma ? TilingRule::holds
                    : choose_loads(instance, operation, Loads::wide, arithmetic, 128);
}

constexpr bool has_negative_field(const Tiling& tiling) {
    for (const int field :
         Array{tiling.m, tiling.n, tiling.k, tiling.waves_m, tiling.waves_n, tiling.stages,
               tiling.cluster, tiling.depth_parts, tiling.blocks_per_unit, tiling.wave_rows,
               tiling.taps_down, tiling.taps_across, tiling.stride}) {
        if (field < 0) return true;
    }
    return false;
}

constexpr Resolution resolve_for(MainLoop main_loop, const Tiling& tiling,
                                 const OperationTraits& operation, const Arithmetic& arithmetic) {
    Resolution result{.instance = {.main_loop = main_loop,
                                   .m = tiling.m == 0 ? 128 : tiling.m,
                                   .n = tiling.n == 0 ? 128 : tiling.n,
                                   .k = tiling.k,
                                   .cluster = max(tiling.cluster, 1),
                                   .depth_parts = max(tiling.depth_parts, 1),
                                   .output = output_form(operation, tiling.loads)}};
    if (has_negative_field(tiling)) {
        result.broken_rule = TilingRule::sizes_are_not_negative;
    } else if (tiling.repacks_output && main_loop != MainLoop::tma) {
        result.broken_rule = TilingRule::repacks_for_tma;
    } else if (tiling.depth_parts == 3 ||
               tiling.depth_parts > (main_loop == MainLoop::tma ? 4 : 1)) {
        result.broken_rule = TilingRule::depth_parts_fit;
    } else if (is_direct(main_loop)) {
        result.broken_rule = resolve_direct(result.instance, tiling, operation, arithmetic);
    } else if (main_loop == MainLoop::staged) {
        result.broken_rule = resolve_staged(result.instance, tiling, operation, arithmetic);
    } else {
        result.broken_rule = resolve_asynchronous(result.instance, tiling, operation, arithmetic);
    }
    return result;
}

/// `operation` has its operands in the kernel's order already.
constexpr Resolution resolve(const Tiling& tiling, const OperationTraits& operation,
                             const Arithmetic& arithmetic) {
    if (tiling.main_loop != MainLoop::automatic) {
        return resolve_for(tiling.main_loop, tiling, operation, arithmetic);
    }
    if (tiling.waves_m == 0 && tiling.waves_n == 0) {
        // TMA only where it needs no repacking, so that the instance also runs with no workspace.
        const auto is_boxable = [&](const OperandTraits& operand) {
            return operand.is_contiguous &&
                   (arithmetic.input.bytes == 2 || operand.order == MatrixOrder::row_major);
        };
        const bool suits_tma = is_boxable(operation.a) && is_boxable(operation.b);
        const Resolution asynchronous = resolve_for(suits_tma ? MainLoop::tma : MainLoop::gather,
                                                    tiling, operation, arithmetic);
        if (asynchronous.broken_rule == TilingRule::holds) return asynchronous;
    }
    return resolve_for(MainLoop::staged, tiling, operation, arithmetic);
}

}  // namespace wavetile::detail
