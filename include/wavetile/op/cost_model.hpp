// Estimates, in cycles, for choosing among kernels and splits without timing anything. The rates
// are round figures from data sheets: only the ranking matters.
#pragma once

#include <string_view>

#include "wavetile/op/make_schedule.hpp"

namespace wavetile::detail {

inline constexpr double launch_cycles = 4000;
/// For one compute unit, with all of them at work.
inline constexpr double cache_bytes_per_cycle = 40;
inline constexpr double memory_bytes_per_cycle = 12;

/// Multiply-adds of one compute unit.
inline double products_per_cycle(const KernelRecord& kernel, Target target) {
    const std::string_view multiply = kernel.multiply;
    const bool is_wide_type = kernel.input.mantissa_bits > 10;
    if (multiply == "fma") {
        return facts_of(target).vendor == Vendor::amd ? 64 : 512.0 / max(kernel.input.bytes, 4);
    }
    if (is_wide_type) return 128;
    if (multiply == "mfma") return target == Target::gfx942 ? 2048.0 / kernel.input.bytes : 512;
    return (multiply == "wgmma" ? 4096.0 : 2048.0) / kernel.input.bytes;
}

/// Bringing one step's tile of an operand into LDS.
inline double loading_cycles(const KernelRecord& kernel, const AccessForm& form, int rows) {
    const double elements = static_cast<double>(rows) * kernel.instance.k;
    const double for_bytes = elements * kernel.input.bytes / cache_bytes_per_cycle;
    if (kernel.instance.main_loop == MainLoop::tma) return for_bytes;
    // Lanes that load single elements are held up by their address arithmetic.
    const double lanes_per_cycle = form.is_far ? 2 : 8;
    const double latency_factor = kernel.instance.main_loop == MainLoop::gather ? 2 : 1;
    return max(for_bytes, elements / form.vector / lanes_per_cycle) * latency_factor;
}

/// A further kernel that writes so many bytes, which are then read.
inline double copy_cycles(Long bytes, const Device& device) {
    return launch_cycles +
           2 * static_cast<double>(bytes) / (memory_bytes_per_cycle * device.compute_units);
}

/// One block's time for `steps` steps and the store, with a compute unit to itself.
WAVETILE_NOINLINE inline double tile_cycles(const KernelRecord& kernel, int steps, Target target) {
    const GemmInstance& instance = kernel.instance;
    const double outputs = static_cast<double>(instance.m) * instance.n;
    const double multiplying = outputs * instance.k / products_per_cycle(kernel, target);
    const double loading = loading_cycles(kernel, instance.a, instance.m) +
                           loading_cycles(kernel, instance.b, instance.n / instance.cluster);
    const double unhidden_share = is_persistent(instance) ? 0.05 : 0.5;
    const double storing = 300 + outputs / (instance.output.vector > 1 ? 24 : 6);
    return steps * (max(multiplying, loading) + unhidden_share * min(multiplying, loading)) +
           storing;
}

WAVETILE_NOINLINE inline double gemm_cycles(const KernelRecord& kernel, const Schedule& schedule,
                                            const Device& device) {
    const int workers = parallel_workers(kernel.instance, device);
    const double whole = launch_cycles + ceil_div(schedule.whole_tiles, workers) *
                                             tile_cycles(kernel, schedule.steps, device.target);
    if (schedule.shares == 0) return whole;
    const double share = tile_cycles(kernel, schedule.share_steps.divisor, device.target) +
                         (schedule.shares_straddle ? tile_cycles(kernel, 0, device.target) : 0);
    return whole + ceil_div(schedule.shares, workers) * share +
           copy_cycles(partial_sum_bytes(schedule, kernel), device);
}

}  // namespace wavetile::detail
