// The GEMM kernel with the staged main loop. A block takes one item of work.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/operand_loader.hpp"
#include "wavetile/kernel/shuffled_store.hpp"
#include "wavetile/kernel/staged/staged_loop.hpp"

namespace wavetile::detail {

template <MatrixInstruction Instruction, GemmInstance instance, class Extras>
struct StagedGemm {
    static constexpr int wave_size = Instruction::wave_size;
    static constexpr int waves = instance.waves_m * instance.waves_n;
    static constexpr int threads = waves * wave_size;
    static constexpr bool starts_early = true;

    using Arguments = GemmArguments<LoadingJob, Extras>;
    using Loaders = OperandLoaders<StorageOf<typename Instruction::Input>, instance, threads,
                                   wave_size, Extras>;
    using Loop = StagedLoop<Instruction, instance, Loaders>;
    using Sums = typename Loop::Sums;
    using Store = ShuffledStore<Sums, instance, Extras>;
    static constexpr int lds_bytes =
        staged_lds_bytes(instance, Instruction::m, number_facts<typename Instruction::Input>.bytes,
                         sizeof(typename Sums::Sum));
    /// Left to itself, clang 15 takes so many registers that a SIMD holds only one wave.
    static constexpr int blocks_per_unit = arch::pools_registers ? instance.blocks_per_unit : 1;
    static_assert(lds_bytes >= instance.stages * Loaders::stage_bytes &&
                  lds_bytes >= waves * Store::patch_bytes);

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return Instruction::runs_on(target) && lds_bytes <= facts_of(target).lds_bytes;
    }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* lds) {
        const Schedule& schedule = arguments.job.schedule;
        const Work work = schedule.work(schedule.die_order.item_of(arch::block_index()));
        begin_in_order(schedule.joins_sibling);
        if (!work.is_empty()) run_work(arguments.job, arguments.extras, work, lds);
        end_in_order(schedule.joins_sibling);
    }

    WAVETILE_DEVICE static void run_work(const LoadingJob& job, const Extras& extras,
                                         const Work& work, Byte* lds) {
        const int wave = arch::wave_index<wave_size>();
        const WaveCorner corner{.work = work,
                                .row = wave / instance.waves_n * Sums::rows,
                                .column = wave % instance.waves_n * Sums::columns};
        Loaders loaders(job, extras, work.tile, arch::thread_index());
        const Sums sums = Loop(loaders, lds, corner.row, corner.column).run(work);
        Store::store(sums, corner, job.output, extras, lds + wave * Store::patch_bytes);
    }
};

/// The same kernel, named by the instance's fields.
template <class Instruction, class Extras, int... fields>
struct StagedGemmOf : StagedGemm<Instruction, instance_of({fields...}), Extras> {};

}  // namespace wavetile::detail
