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
    if (multiply == "fma")
        return facts_of(target).vendor == Vendor::amd ? 64 : 512.0 / max(kernel.input.bytes, 4);
    if (is_wide_type) return 128;
    if (multiply == "mfma") return target == Target::gfx942 ? 2048.0 / kernel.input.bytes : 512;
    return (multiply == "wgmma" ? 8192.0 : 4096.0) / kernel.input.bytes;
}

/// Bringing one step's tile of an operand into LDS.
inline double loading_cycles(const KernelRecord& kernel, const AccessForm& form, int rows) {
    const double elements = static_cast<double>(rows) * kernel.instance.k;
    const double for_bytes = elements * kernel.input.bytes / cache_bytes_per_cycle;
    if (kernel.instance.main_loop == MainLoop::tma) return for_bytes;
    // Lanes that load single elements are held up by their address arithmetic.
    const double lanes_per_cycle = form.is_far ? 4 : 8;
    const double latency_factor = kernel.instance.main_loop == MainLoop::gather ? 2 : 1;
    return max(for_bytes, elements / form.vector / lanes_per_cycle) * latency_factor;
}

WAVETILE_NOINLINE inline double gemm_cycles(const KernelRecord& kernel, const Schedule& schedule,
                                            const Device& device) {
    const GemmInstance& instance = kernel.instance;
    const double outputs = static_cast<double>(instance.m) * instance.n;
    const double multiplying = outputs * instance.k / products_per_cycle(kernel, device.target);
    const double loading = loading_cycles(kernel, instance.a, instance.m) +
                           loading_cycles(kernel, instance.b, instance.n / instance.cluster);
    const double step = max(multiplying, loading) +
                        (is_persistent(instance) ? 0.05 : 0.5) * min(multiplying, loading);
    const double storing = 300 + outputs / 24;

    const int workers = parallel_workers(instance, device);
    double cycles =
        launch_cycles + ceil_div(schedule.whole_tiles, workers) * (schedule.steps * step + storing);
    if (schedule.shares > 0) {
        const double items_per_share = schedule.shares_straddle ? 2 : 1;
        cycles += ceil_div(schedule.shares, workers) *
                  (schedule.share_steps.divisor * step + items_per_share * storing);
        cycles += launch_cycles + 2 * static_cast<double>(partial_sum_bytes(schedule, kernel)) /
                                      (memory_bytes_per_cycle * device.compute_units);
    }
    return cycles;
}

inline double repack_cycles(Long bytes, const Device& device) {
    return launch_cycles +
           2 * static_cast<double>(bytes) / (memory_bytes_per_cycle * device.compute_units);
}

}  // namespace wavetile::detail
