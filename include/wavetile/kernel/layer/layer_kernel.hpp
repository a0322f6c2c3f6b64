// What the layer kernels have in common. They use nothing that differs between targets.
#pragma once

#include "wavetile/core/target.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/layer/element_runs.hpp"

namespace wavetile::detail {

template <class Job, int lanes, int lds = 0>
struct LayerKernel {
    using Arguments = Job;
    static constexpr int threads = lanes;
    static constexpr int lds_bytes = lds;
    static constexpr bool starts_early = true;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }
};

}  // namespace wavetile::detail
