// What a step of the staged main loop takes on AMD's chips. The rates follow from AMD's published
// figures. None has been measured, so they serve only to rank.
#pragma once

#include "wavetile/op/instance/kernel_record.hpp"

namespace wavetile::detail {

/// In bytes a cycle, for one compute unit.
struct Bandwidths {
    double lds;
    /// From L2.
    double cache;
    double memory;
    /// What stays in the last cache from one kernel to the next.
    double cached_bytes;
};

constexpr Bandwidths amd_bandwidths(Target target) {
    switch (target) {
        case Target::gfx908: return {.lds = 128, .cache = 17, .memory = 6.7, .cached_bytes = 4e6};
        case Target::gfx90a: return {.lds = 128, .cache = 37, .memory = 8.6, .cached_bytes = 4e6};
        case Target::gfx942: return {.lds = 128, .cache = 54, .memory = 8.3, .cached_bytes = 1.3e8};
        case Target::gfx950: return {.lds = 256, .cache = 64, .memory = 13, .cached_bytes = 1.3e8};
        case Target::gfx1100: return {.lds = 256, .cache = 64, .memory = 8, .cached_bytes = 5e7};
        default: return {.lds = 256, .cache = 64, .memory = 6.7, .cached_bytes = 3e7};
    }
}

/// `blocks` are those that a compute unit runs in all, and `busy` the share of the units with work.
WAVETILE_NOINLINE inline double amd_step_cycles(const KernelRecord& kernel, const GemmSize& size,
                                                int blocks, double busy, Target target) {
    // A load has one step in which to arrive.
    constexpr double load_latency_cycles = 800;
    constexpr double barrier_cycles = 64;
    constexpr double addresses_per_cycle = 16;
    // A far window locates each element in some 16 vector instructions.
    constexpr double far_addresses_per_cycle = 4;
    constexpr double unhidden = 0.2;

    const GemmInstance& instance = kernel.instance;
    const Bandwidths bandwidths = amd_bandwidths(target);
    double addressing = 0, loading = 0;
    const auto add_operand = [&](const AccessForm& form, int rows, Long length) {
        addressing += static_cast<double>(rows) * instance.k / form.vector /
                      (form.is_far ? far_addresses_per_cycle : addresses_per_cycle);
        loading += static_cast<double>(min<Long>(rows, length)) * instance.k * kernel.input.bytes *
                   busy / bandwidths.cache;
    };
    add_operand(instance.a, instance.m, size.m);
    add_operand(instance.b, instance.n, size.n);

    const double sharing = min(blocks, kernel.demand.resident_blocks);
    const double moving = max(max(addressing, loading), kernel.demand.lds_bytes / bandwidths.lds);
    const double working = max(kernel.demand.multiply_cycles, moving) +
                           unhidden * min(kernel.demand.multiply_cycles, moving);
    // While one block waits, the others on its unit work.
    return max(working + barrier_cycles * (3 - instance.stages) / sharing,
               load_latency_cycles / sharing);
}

}  // namespace wavetile::detail
