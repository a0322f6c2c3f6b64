// Fills the asynchronous main loop's stages for views that TMA cannot express. The block's first
// warpgroup runs it.
#pragma once

#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async/cluster_work.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/operand_loader.hpp"
#include "wavetile/tile/baton.hpp"

namespace wavetile::detail {

/// The whole warpgroup loads, with the staged main loop's own loaders.
template <class T, GemmInstance instance>
struct GatherProducer {
    using Job = LoadingJob;
    static constexpr int arrivals = arch::warpgroup_size;

    WAVETILE_DEVICE static void prepare(const Job& /*job*/) {}

    template <class Extras>
    WAVETILE_DEVICE static void run(const Job& job, const Extras& extras, auto ring,
                                    const Baton& /*baton*/, int /*wave*/) {
        begin_in_order(job.schedule.joins_sibling);
        using Loaders = OperandLoaders<T, instance, arch::warpgroup_size, arch::warp_size, Extras>;
        for_each_work<instance>(job.schedule, [&](const Work& work, bool /*is_last*/) {
            Loaders loaders(job, extras, work.tile, arch::thread_index());
            int steady_steps = 0;
            WAVETILE_NO_UNROLL
            for (int step = work.first_step; step < work.end_step;
                 ++step, --steady_steps, ring.advance()) {
                if (steady_steps == 0) steady_steps = loaders.seek(step);
                loaders.load();
                ring.wait_until_empty();
                loaders.store_to(ring.memory());
                arch::publish_to_async_units();
                arch::arrive(ring.full_barrier());
            }
        });
    }
};

}  // namespace wavetile::detail
