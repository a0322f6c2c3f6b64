// How one GEMM is divided among blocks, and what that costs.
#pragma once

#include "wavetile/op/plan/cost_model.hpp"

namespace wavetile::detail {

struct Division {
    Schedule schedule;
    int blocks;
    /// Of a slot of partial sums, with the lines and columns of `Output`.
    int slot_lines = 0;
    int slot_columns = 0;
    Long partial_bytes = 0;
    /// With the kernel that adds up any parts.
    double cycles;

    bool is_split() const { return schedule.shares > 0; }

    void count_parts(const KernelRecord& kernel, const Device& device) {
        partial_bytes = Long{schedule.slots()} * slot_lines * slot_columns * kernel.sum_bytes;
        if (is_split()) cycles += add_parts_cycles(partial_bytes, device);
    }
};

/// The asynchronous kernel's blocks stay, and take one item after another, unless they share
/// out its depth.
WAVETILE_NOINLINE inline Division divide_gemm(const KernelRecord& kernel, const GemmSize& size,
                                              Schedule schedule, const Device& device) {
    const GemmInstance& instance = kernel.instance;
    schedule.workers = is_asynchronous(instance.main_loop) && instance.depth_parts == 1
                           ? min(schedule.items(), parallel_workers(instance, device))
                           : schedule.items();
    schedule.die_order = make_die_order(kernel, schedule.workers, device);
    const bool is_transposed = instance.output.order == MatrixOrder::column_major;
    const int rows = instance.m * instance.cluster;
    Division division{.schedule = schedule,
                      .blocks = schedule.workers * cluster_blocks(instance),
                      .slot_lines = is_transposed ? instance.n : rows,
                      .slot_columns = is_transposed ? rows : instance.n,
                      .cycles = gemm_cycles(kernel, size, schedule, device)};
    division.count_parts(kernel, device);
    return division;
}

/// Each slab goes to about `shares` blocks, or with 0 to as many as fill the chip. To `AddParts` a
/// filter gradient is one tile, with a step for each share.
WAVETILE_NOINLINE inline Division divide_stencil(const KernelRecord& kernel,
                                                 const LoweredGemm& lowered, int shares,
                                                 const Device& device) {
    const StencilWork& work = lowered.stencil_work;
    if (shares == 0) {
        shares = max(device.compute_units * kernel.instance.blocks_per_unit / work.slabs, 1);
    }
    shares = ceil_div(work.items,
                      ceil_div(work.items, min<int>(shares, max<int>(most_tiles / work.slabs, 1))));
    Division division{.schedule = {.order = {.full_bands = 1}, .workers = shares},
                      .blocks = work.slabs * shares,
                      .cycles = stencil_cycles(kernel, lowered.size, work, shares, device)};
    if (kernel.instance.is_filter_gradient) {
        division.schedule.steps = division.schedule.shares = shares;
        division.schedule.shared_tiles = 1;
        division.schedule.tile_pitch = FastDivisor::of(shares);
        division.slot_lines = lowered.output->map.rows();
        division.slot_columns = lowered.output->map.columns();
    }
    division.count_parts(kernel, device);
    return division;
}

/// With no workspace, which no direct filter gradient can do without.
inline Division undivided(const KernelRecord& kernel, const LoweredGemm& lowered,
                          const Device& device) {
    return is_direct(kernel.instance.main_loop)
               ? divide_stencil(kernel, lowered, 0, device)
               : divide_gemm(kernel, lowered.size, make_schedule(kernel.instance, lowered.size),
                             device);
}

}  // namespace wavetile::detail
