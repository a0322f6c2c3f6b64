// Completes the instance of a direct kernel, or finds the rule that its `Tiling` breaks.
#pragma once

#include "wavetile/kernel/direct/depthwise_job.hpp"
#include "wavetile/kernel/direct/halo_job.hpp"
#include "wavetile/op/instance/arithmetic.hpp"
#include "wavetile/op/instance/tiling_rules.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/op/tiling.hpp"

namespace wavetile::detail {

constexpr TilingRule resolve_depthwise(GemmInstance& instance, const Tiling& tiling,
                                       const Arithmetic& arithmetic) {
    instance.k = max(tiling.k, 1);
    instance.taps_down = tiling.taps_down;
    instance.taps_across = tiling.taps_across;
    instance.stride = max(tiling.stride, 1);
    if (min(tiling.taps_down, tiling.taps_across) < 1 ||
        max(tiling.taps_down, tiling.taps_across) > 32 || max(instance.m, instance.n) > 16 ||
        instance.stride > 4 || !is_power_of_two(instance.k) ||
        instance.k > widest_access_bytes / arithmetic.input.bytes) {
        return TilingRule::depthwise_fits;
    }
    // The filter, the tile, and a line of the input.
    const int values = tiling.taps_down * tiling.taps_across +
                       (instance.m + instance.stride) * instance.n + tiling.taps_across;
    const int registers = values * instance.k * arithmetic.sum_bytes / 4;
    // AMD's compiler would spill to make room for further blocks.
    const bool is_amd = facts_of(arithmetic.target).vendor == Vendor::amd;
    instance.blocks_per_unit = is_amd || registers > 100 ? 1 : registers > 48 ? 2 : 3;
    const bool fits_lds =
        depthwise_lds_bytes(instance, arithmetic.sum_bytes) * instance.blocks_per_unit <=
        facts_of(arithmetic.target).lds_bytes;
    return registers <= 200 && fits_lds ? TilingRule::holds : TilingRule::depthwise_fits;
}

constexpr TilingRule resolve_halo(GemmInstance& instance, const Tiling& tiling,
                                  const Arithmetic& arithmetic) {
    const TargetFacts target = facts_of(arithmetic.target);
    if (instance.k == 0) instance.k = instance.n;
    instance.waves_m = tiling.waves_m > 0 ? tiling.waves_m : 8;
    instance.blocks_per_unit = max(tiling.blocks_per_unit, 1);
    if (target.vendor != Vendor::nvidia || arithmetic.input.bytes != 2 ||
        arithmetic.instruction.is_fma || !is_power_of_two(instance.n) || instance.n < 8 ||
        instance.n > 64 || instance.n % instance.k != 0 || instance.waves_m > 16 ||
        instance.blocks_per_unit > 8 || instance.m > 1024 ||
        instance.m % (16 * instance.waves_m) != 0) {
        return TilingRule::halo_fits;
    }
    const int reader_outputs = max(instance.k, piece_channels);
    int sums = instance.m / instance.waves_m * instance.n * (reader_outputs / instance.k) / 32;
    bool is_sound = instance.k >= 4 && instance.m <= 64 * instance.waves_m;
    if (instance.is_filter_gradient) {
        instance.wave_rows = tiling.wave_rows;
        sums = min(tiling.wave_rows, 4096) * (reader_outputs + 2) / 32;
        is_sound = tiling.wave_rows > 0 && tiling.wave_rows % 16 == 0 &&
                   instance.waves_m % (instance.n / reader_outputs) == 0;
    }
    const int registers =
        min(255, target.registers_per_unit / (instance.blocks_per_unit * instance.waves_m * 32));
    // Operands and addresses need the rest.
    return is_sound && sums + 40 <= registers ? TilingRule::holds : TilingRule::halo_fits;
}

constexpr TilingRule resolve_direct(GemmInstance& instance, const Tiling& tiling,
                                    const OperationTraits& operation,
                                    const Arithmetic& arithmetic) {
    if (operation.stencil == StencilKind::none) return TilingRule::has_stencil;
    if (instance.cluster != 1) return TilingRule::cluster_fits;
    instance.is_filter_gradient = operation.stencil == StencilKind::filter_gradient;
    instance.output = {.vector = output_vector, .is_far = true, .shape = any_shape};
    return instance.main_loop == MainLoop::halo ? resolve_halo(instance, tiling, arithmetic)
                                                : resolve_depthwise(instance, tiling, arithmetic);
}

}  // namespace wavetile::detail
