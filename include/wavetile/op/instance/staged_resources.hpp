// What a staged kernel needs of a compute unit. The figures for registers are estimates, which the
// check of the shipped instances holds against the compiler's.
#pragma once

#include "wavetile/kernel/staged/staged_layout.hpp"
#include "wavetile/op/instance/arithmetic.hpp"
#include "wavetile/tile/copy_plan.hpp"
#include "wavetile/tile/pass_shape.hpp"

namespace wavetile::detail {

/// What a block asks of its compute unit for one step.
struct StepDemand {
    /// With the waves spread over the four SIMDs.
    double multiply_cycles = 0;
    /// Written and read.
    int lds_bytes = 0;
    int resident_blocks = 1;
};

class StagedResources {
public:
    constexpr StagedResources(const GemmInstance& instance, const Arithmetic& arithmetic)
        : instance_(instance), arithmetic_(arithmetic), target_(facts_of(arithmetic.target)) {}

    constexpr int threads() const {
        return instance_.waves_m * instance_.waves_n * target_.wave_size;
    }

    constexpr int lds_bytes() const {
        return staged_lds_bytes(instance_, arithmetic_.instruction.m, arithmetic_.input.bytes,
                                arithmetic_.sum_bytes);
    }

    constexpr int passes() const {
        return instance_.k / (run() * arithmetic_.instruction.depth_groups);
    }

    /// What one wave reads from LDS for a pass, in registers of each lane.
    constexpr int pass_registers() const {
        const arch::InstructionFacts& instruction = arithmetic_.instruction;
        const int rows = instance_.m / instance_.waves_m / instruction.m * instruction.a_rows +
                         instance_.n / instance_.waves_n / instruction.n * instruction.b_rows;
        return rows * run() * arithmetic_.input.bytes / 4;
    }

    /// For each lane.
    constexpr int registers() const {
        return instance_.m * instance_.n / threads() * arithmetic_.sum_bytes / 4 +
               other_registers();
    }

    /// How many blocks a compute unit holds. With 0, one block would spill.
    constexpr int resident_blocks() const {
        // CDNA's further registers are only for sums.
        if (registers() > target_.registers_per_lane || other_registers() > 256) return 0;
        return min(target_.registers_per_unit / (registers() * threads()),
                   target_.lds_bytes_per_unit / lds_bytes());
    }

    constexpr StepDemand step_demand() const {
        const arch::InstructionFacts& instruction = arithmetic_.instruction;
        const int multiplies = instance_.m / instruction.m * (instance_.n / instruction.n) *
                               (instance_.k / instruction.depth);
        return {.multiply_cycles = multiplies * instruction.cycles / 4.0,
                .lds_bytes = (instance_.m + instance_.n) * instance_.k * arithmetic_.input.bytes +
                             passes() * pass_registers() * 4 * threads(),
                .resident_blocks = max(resident_blocks(), 1)};
    }

private:
    constexpr int run() const {
        return pass_run(arithmetic_.instruction, instance_.k, arithmetic_.input.bytes);
    }

    constexpr int other_registers() const {
        constexpr int for_the_rest = 16;
        return pass_registers() * (instance_.reads_ahead ? 2 : 1) +
               loader_registers(instance_.a, instance_.m) +
               loader_registers(instance_.b, instance_.n) + for_the_rest;
    }

    /// The loads in flight, and the addresses in global memory and LDS.
    constexpr int loader_registers(const AccessForm& form, int rows) const {
        const CopyPlan plan{rows,       instance_.k, threads(), target_.wave_size,
                            form.order, form.vector};
        const int loads = plan.row_loads() * plan.column_loads();
        const int offset = form.is_far ? 2 : 1;
        const int writing = plan.by_rows() ? 1 : form.vector;
        // Rows that are a whole period of the tile's shuffle apart share an address.
        const int reading = (arithmetic_.instruction.is_fma ? 1 : passes()) *
                            ceil_div(8 * writing, arithmetic_.instruction.m);
        return loads * (ceil_div(form.vector * arithmetic_.input.bytes, 4) + offset) +
               plan.row_loads() * (offset + form.shape.bounds) + writing + reading +
               position_registers(form, plan) + 2 * (instance_.stages - 1);
    }

    /// Where the depth runs through a padded window, each of a lane's columns has its own position.
    /// That tips the balance only on gfx950, whose LDS holds two large blocks of four waves.
    constexpr int position_registers(const AccessForm& form, const CopyPlan& plan) const {
        if (arithmetic_.target != Target::gfx950 || threads() > 256 || plan.by_rows()) return 0;
        return (plan.column_loads() + form.shape.bounds) * form.shape.bounds;
    }

    const GemmInstance& instance_;
    const Arithmetic& arithmetic_;
    TargetFacts target_;
};

}  // namespace wavetile::detail
