// The GEMM kernel with the staged main loop, which runs on every target. All waves load and all
// multiply; the next step's tiles are in flight to registers while this step's are multiplied.
#pragma once

#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/operand_loader.hpp"
#include "wavetile/kernel/shuffled_store.hpp"
#include "wavetile/tile/multiply.hpp"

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
    using Sums = SumTile<Instruction, instance.m / instance.waves_m, instance.n / instance.waves_n>;
    using Store = ShuffledStore<Sums, instance, Extras>;
    static constexpr int lds_bytes =
        staged_lds_bytes(instance, Instruction::m, number_facts<typename Instruction::Input>.bytes,
                         sizeof(typename Sums::Sum));
    /// Left to itself, clang 15 takes so many registers that a SIMD holds only one wave. FMA and
    /// single loads need more than two waves could have.
    static constexpr bool can_share_unit =
        arch::pools_registers && Instruction::depth_groups > 1 && threads == 256 &&
        2 * lds_bytes <= facts_of(Target::gfx90a).lds_bytes&& instance.a.vector > 1 &&
        instance.b.vector > 1;
    static constexpr int blocks_per_unit = can_share_unit ? 2 : 1;
    static_assert(lds_bytes >= Loaders::stage_bytes && lds_bytes >= waves * Store::patch_bytes);

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return Instruction::runs_on(target) && lds_bytes <= facts_of(target).lds_bytes;
    }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* lds) {
        const Schedule& schedule = arguments.job.schedule;
        const Work work = schedule.work(arch::block_index());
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
        const auto a = Loaders::a_tile(lds).template rows_from<Sums::rows>(corner.row);
        const auto b = Loaders::b_tile(lds).template rows_from<Sums::columns>(corner.column);

        Loaders loaders(job, extras, work.tile, arch::thread_index());
        loaders.seek(work.first_step);
        loaders.load();
        Sums sums = Sums::zeros();
        // The inner loop is the hot one, and has no address arithmetic. The last load is one step
        // past the work, which is harmless and saves a second copy of the loop's body.
        for (int step = work.first_step; step < work.end_step;) {
            int steady_steps = min(loaders.seek(step + 1), work.end_step - step);
            step += steady_steps;
            WAVETILE_NO_UNROLL
            do {
                loaders.store_to(lds);
                loaders.load();
                arch::block_barrier();
                multiply_add(sums, a, b);
                arch::block_barrier();
            } while (--steady_steps > 0);
        }
        Store::store(sums, corner, job.output, extras, lds + wave * Store::patch_bytes);
    }
};

/// The same kernel, named by the instance's fields.
template <class Instruction, class Extras, int... fields>
struct StagedGemmOf : StagedGemm<Instruction, instance_of({fields...}), Extras> {};

}  // namespace wavetile::detail
