// The halo kernel, for convolutions whose groups have so few channels that an implicit GEMM would
// spend its time reading each pixel again for every tap.
#pragma once

#include "wavetile/kernel/direct/halo_convolution.hpp"
#include "wavetile/kernel/direct/halo_gradient.hpp"
#include "wavetile/kernel/instance_fields.hpp"

namespace wavetile::detail {

/// A block does not load while it multiplies; the others on its compute unit do.
template <Target target, Number Input, GemmInstance instance, class Extras>
struct Halo {
    using Arguments = GemmArguments<HaloJob, Extras>;
    static constexpr int threads = HaloBlock<instance>::threads;
    static constexpr int lds_bytes = halo_lds_bytes(instance, target);
    static constexpr int blocks_per_unit = instance.blocks_per_unit;
    static constexpr bool starts_early = true;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target other) {
        return arch::has_mma_sync<Input>(other) && lds_bytes <= facts_of(other).lds_bytes;
    }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* lds) {
        using Body = Conditional<instance.is_filter_gradient, HaloGradient<Input, instance>,
                                 HaloConvolution<Input, instance, Extras>>;
        Body::run(arguments.job, arguments.extras, lds);
    }
};

/// The same kernel, named by the instance's fields.
template <Target target, Number Input, class Extras, int... fields>
struct HaloOf : Halo<target, Input, instance_of({fields...}), Extras> {};

}  // namespace wavetile::detail
