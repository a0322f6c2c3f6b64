// Estimates, in cycles, for choosing among kernels and splits without timing anything. Only the
// ranking matters.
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

/// Bringing one step's tile of an operand into LDS, of which only `length` rows may exist.
inline double loading_cycles(const KernelRecord& kernel, const GemmSize& size,
                             const AccessForm& form, int rows, Long length) {
    const double elements = static_cast<double>(rows) * kernel.instance.k;
    const double for_bytes = elements * kernel.input.bytes / cache_bytes_per_cycle;
    if (kernel.instance.main_loop == MainLoop::tma) {
        return max(for_bytes * size.filled_depth * min(static_cast<double>(length) / rows, 1.0),
                   1.5 * rows);
    }
    // Lanes that load single elements are held up by their address arithmetic.
    const double lanes_per_cycle = form.is_far ? 2 : 8;
    const double latency_factor = kernel.instance.main_loop == MainLoop::gather ? 2 : 1;
    return max(for_bytes, elements / form.vector / lanes_per_cycle) * latency_factor;
}

inline double memory_cycles(double bytes, const Device& device) {
    return bytes / (memory_bytes_per_cycle * device.compute_units);
}

/// Two kinds of work that go on side by side, and hide each other less well the closer they are.
inline double overlapped(double first, double second) {
    const double longer = max(first, second), shorter = min(first, second);
    return longer > 0 ? longer + 0.2 * shorter * shorter / longer : 0;
}

/// A further kernel that writes so many bytes, which are then read.
inline double copy_cycles(Long bytes, const Device& device) {
    return launch_cycles + memory_cycles(2 * static_cast<double>(bytes), device);
}

/// One block's time for `steps` steps and the store, with a compute unit to itself.
WAVETILE_NOINLINE inline double tile_cycles(const KernelRecord& kernel, const GemmSize& size,
                                            int steps, const Device& device) {
    const GemmInstance& instance = kernel.instance;
    const double outputs = static_cast<double>(instance.m) * instance.n;
    const double multiplying = outputs * instance.k / products_per_cycle(kernel, device.target);
    const double loading =
        loading_cycles(kernel, size, instance.a, instance.m, size.m) +
        loading_cycles(kernel, size, instance.b, instance.n / instance.cluster, size.n);
    const double unhidden_share = is_asynchronous(instance.main_loop) ? 0.05 : 0.5;
    const bool stores_boxes = size.stores_boxes && instance.main_loop == MainLoop::tma;
    const double storing = 300 + outputs / (stores_boxes && !size.stores_elements ? 64
                                            : instance.output.vector > 1          ? 12
                                                                                  : 4);
    return steps * (max(multiplying, loading) + unhidden_share * min(multiplying, loading)) +
           storing;
}

/// Without the kernel that adds up any parts.
WAVETILE_NOINLINE inline double gemm_cycles(const KernelRecord& kernel, const GemmSize& size,
                                            const Schedule& schedule, const Device& device) {
    const int workers = parallel_workers(kernel.instance, device);
    double work =
        ceil_div(schedule.whole_tiles, workers) * tile_cycles(kernel, size, schedule.steps, device);
    if (schedule.shares > 0) {
        work += ceil_div(schedule.shares, workers) *
                (tile_cycles(kernel, size, schedule.share_steps.divisor, device) +
                 (schedule.shares_straddle ? tile_cycles(kernel, size, 0, device) : 0));
    }
    return launch_cycles + overlapped(work, memory_cycles(size.memory_bytes, device));
}

/// The same for a direct kernel.
inline double stencil_cycles(const GemmSize& size, const StencilWork& work, int shares,
                             const Device& device) {
    const double block = work.setup_cycles + ceil_div(work.items, shares) * work.item_cycles;
    return launch_cycles + overlapped(ceil_div(work.slabs * shares, device.compute_units) * block,
                                      memory_cycles(size.memory_bytes, device));
}

}  // namespace wavetile::detail
