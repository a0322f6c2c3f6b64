// Estimates, in cycles, for choosing among kernels and splits without timing anything. Only the
// ranking matters.
#pragma once

#include <string_view>

#include "wavetile/core/tensor_map.hpp"
#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/op/plan/amd_cost_model.hpp"
#include "wavetile/op/plan/make_schedule.hpp"

namespace wavetile::detail {

// These are no chip's data: they are fitted together, to the benchmark's tuning trials on an H100.
// Rates are for one compute unit. AMD's chips have their own for steps and for memory.
inline constexpr double launch_cycles = 1400;
inline constexpr double helper_launch_cycles = 4400;
/// Of blocks that share their tiles of B.
inline constexpr double cluster_launch_cycles = 6500;
/// Of blocks that add up their parts of the depth.
inline constexpr double exchange_start_cycles = 500;
inline constexpr double exchanged_bytes_per_cycle = 6;
inline constexpr Bandwidths nvidia_bandwidths{
    .lds = 130, .cache = 27, .memory = 15, .cached_bytes = 1.7e7};
/// Of memory's rate, what adding up partial sums reaches.
inline constexpr double partial_sums_efficiency = 8.5 / 15;
/// The copy engine's time for a row of a box.
inline constexpr double tiled_row_cycles = 1.5;
inline constexpr double im2col_row_cycles = 2.5;
/// What is left of the cache's work for a tile that many units read at the same time.
inline constexpr double shared_read_share = 0.34;
inline constexpr double stage_latency_cycles = 1100;
/// At its power limit, a chip slows down by this much as all units come into use.
inline constexpr double throttling = 0.19;
/// Of the operands that stream-K's shares read out of step, what comes from memory again.
inline constexpr double reread_share = 0.23;
inline constexpr double unhidden_share = 0.38;
inline constexpr double tile_start_cycles = 900;
inline constexpr double boxed_outputs_per_cycle = 18;
inline constexpr double shuffled_outputs_per_cycle = 4.3;
inline constexpr double single_outputs_per_cycle = 2.3;
/// Loads by lanes, against the copy engine's.
inline constexpr double gathering_slowness = 4.6;
inline constexpr double staging_slowness = 3.2;
/// The direct kernels' times, against what their instructions alone would take.
inline constexpr double halo_slowness = 1.1;
inline constexpr double depthwise_slowness = 1.2;
/// With this many threads on a unit, they take twice as long as with very many.
inline constexpr double half_speed_threads = 200;

inline Bandwidths bandwidths_of(const Device& device) {
    const bool is_amd = facts_of(device.target).vendor == Vendor::amd;
    return is_amd ? amd_bandwidths(device.target) : nvidia_bandwidths;
}

/// Multiply-adds of one of NVIDIA's compute units.
inline double products_per_cycle(const KernelRecord& kernel) {
    const std::string_view multiply = kernel.multiply;
    if (multiply == "fma") return 512.0 / max(kernel.input.bytes, 4);
    if (kernel.input.mantissa_bits > 10) return 128;
    return (multiply == "wgmma" ? 4096.0 : 2048.0) / kernel.input.bytes;
}

/// Two kinds of work that go on side by side, and hide each other less well the closer they are.
inline double overlapped(double first, double second) {
    const double longer = max(first, second), shorter = min(first, second);
    return longer > 0 ? longer + unhidden_share * shorter * shorter / longer : 0;
}

inline double streaming_cycles(double bytes, const Device& device) {
    return bytes / (bandwidths_of(device).memory * device.compute_units);
}

inline double memory_cycles(double bytes, const Device& device) {
    const double cached = bandwidths_of(device).cached_bytes;
    return streaming_cycles(max(bytes - cached * cached / max(bytes, cached), 0.0), device);
}

/// A further kernel that copies so many bytes.
inline double copy_cycles(Long bytes, const Device& device) {
    return helper_launch_cycles + streaming_cycles(2 * static_cast<double>(bytes), device);
}

inline double add_parts_cycles(Long bytes, const Device& device) {
    return helper_launch_cycles +
           streaming_cycles(static_cast<double>(bytes), device) / partial_sums_efficiency;
}

/// One step's tile of an operand.
struct OperandLoad {
    AccessForm form;
    int rows;
    /// Of the whole operand, which may be less than a tile.
    Long length;
    /// The tiles of the output that need it.
    Long readers;
    bool is_im2col;
};

/// `busy` is the share of the compute units that have work.
inline double loading_cycles(const KernelRecord& kernel, const GemmSize& size,
                             const OperandLoad& load, double busy) {
    const double elements = static_cast<double>(load.rows) * kernel.instance.k;
    const double filled =
        min(static_cast<double>(load.length) / load.rows, 1.0) * size.filled_depth;
    const double unshared = shared_read_share + (1 - shared_read_share) /
                                                    static_cast<double>(max<Long>(load.readers, 1));
    const double for_bytes =
        elements * kernel.input.bytes * filled * unshared * busy / nvidia_bandwidths.cache;
    if (kernel.instance.main_loop == MainLoop::tma) {
        return max(for_bytes, load.rows * (load.is_im2col ? im2col_row_cycles : tiled_row_cycles));
    }
    // Lanes that load single elements are held up by their address arithmetic.
    const double lanes_per_cycle = load.form.is_far ? 2 : 8;
    return max(for_bytes, elements / load.form.vector / lanes_per_cycle) *
           (kernel.instance.main_loop == MainLoop::gather ? gathering_slowness : staging_slowness);
}

WAVETILE_NOINLINE inline double nvidia_step_cycles(const KernelRecord& kernel, const GemmSize& size,
                                                   double busy) {
    const GemmInstance& instance = kernel.instance;
    const double multiplying =
        static_cast<double>(instance.m) * instance.n * instance.k / products_per_cycle(kernel);
    const double loading = loading_cycles(kernel, size,
                                          {instance.a, instance.m, size.m,
                                           ceil_div<Long>(size.n, instance.n), size.is_im2col[0]},
                                          busy) +
                           loading_cycles(kernel, size,
                                          {instance.b, instance.n / instance.cluster, size.n,
                                           ceil_div<Long>(size.m, instance.m), size.is_im2col[1]},
                                          busy);
    if (!is_asynchronous(instance.main_loop)) {
        return max(multiplying, loading) + 0.5 * min(multiplying, loading);
    }

    // Both operands are written once, and each 64 rows of A are read with all of B.
    const double lds_rows = 2 * instance.m + instance.n + instance.m / 64.0 * instance.n;
    const double computing = max(multiplying, lds_rows * box_row_bytes / nvidia_bandwidths.lds);
    return overlapped(computing * (1 + throttling * busy),
                      max(loading, stage_latency_cycles / instance.stages));
}

/// `blocks` are those that a compute unit runs in all.
inline double step_cycles(const KernelRecord& kernel, const GemmSize& size, int blocks, double busy,
                          const Device& device) {
    return facts_of(device.target).vendor == Vendor::amd
               ? amd_step_cycles(kernel, size, blocks, busy, device.target)
               : nvidia_step_cycles(kernel, size, busy);
}

inline double storing_cycles(const GemmInstance& instance, const GemmSize& size, bool is_partial) {
    const bool stores_boxes =
        size.stores_boxes && !size.stores_elements && instance.main_loop == MainLoop::tma;
    const bool has_vectors = instance.output.vector > 1 && !size.stores_elements;
    return tile_start_cycles + instance.m * instance.n /
                                   (stores_boxes && !is_partial ? boxed_outputs_per_cycle
                                    : has_vectors || is_partial ? shuffled_outputs_per_cycle
                                                                : single_outputs_per_cycle);
}

/// Blocks with parts of the depth end with their item, so each later round starts from cold.
inline double exchanging_cycles(const GemmInstance& instance, int rounds) {
    if (instance.depth_parts == 1) return 0;
    return rounds * (exchange_start_cycles +
                     depth_exchange_bytes(instance) / exchanged_bytes_per_cycle) +
           (rounds - 1) * (launch_cycles + stage_latency_cycles);
}

/// Without the kernel that adds up any parts.
WAVETILE_NOINLINE inline double gemm_cycles(const KernelRecord& kernel, const GemmSize& size,
                                            const Schedule& schedule, const Device& device) {
    const GemmInstance& instance = kernel.instance;
    const int workers = parallel_workers(instance, device);
    const auto rounds_of = [&](int items, int steps, double storing) {
        if (items == 0) return 0.0;
        const int rounds = ceil_div(items, workers);
        const double busy = static_cast<double>(items) / rounds / workers;
        return rounds * (ceil_div(steps, instance.depth_parts) *
                             step_cycles(kernel, size, rounds, busy, device) +
                         storing) +
               exchanging_cycles(instance, rounds);
    };
    const double work =
        rounds_of(schedule.whole_tiles, schedule.steps, storing_cycles(instance, size, false)) +
        rounds_of(schedule.shares, schedule.share_steps.divisor,
                  storing_cycles(instance, size, true) * (schedule.shares_straddle ? 2 : 1));

    double bytes = size.memory_bytes;
    if (schedule.shares_straddle && bytes > bandwidths_of(device).cached_bytes) {
        bytes += reread_share * schedule.shared_tiles * static_cast<double>(size.k) *
                 (instance.m * instance.cluster + instance.n) * kernel.input.bytes;
    }
    return launch_cycles + (instance.cluster > 1 ? cluster_launch_cycles : 0) +
           overlapped(work, memory_cycles(bytes, device));
}

/// The same for a direct kernel.
inline double stencil_cycles(const KernelRecord& kernel, const GemmSize& size,
                             const StencilWork& work, int shares, const Device& device) {
    const int blocks = ceil_div(work.slabs * shares, device.compute_units);
    const int threads = min(blocks, kernel.instance.blocks_per_unit) * kernel.entry.threads;
    const double slowness =
        (kernel.instance.main_loop == MainLoop::halo ? halo_slowness : depthwise_slowness) *
        (1 + half_speed_threads / threads);
    const double block = work.setup_cycles + ceil_div(work.items, shares) * work.item_cycles;
    return launch_cycles +
           overlapped(blocks * block * slowness, memory_cycles(size.memory_bytes, device));
}

}  // namespace wavetile::detail
