// Running a call with no plan and no workspace.
#pragma once

#include "wavetile/op/plan/division.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile::detail {

/// The GEMMs of one call write different elements, so each but the first joins its sibling.
class WholeLauncher {
public:
    WholeLauncher(const Call& call, const Device& device, Stream stream)
        : call_(call), device_(device), stream_(stream) {}

    WAVETILE_NOINLINE Status launch(const KernelRecord& kernel, LoweredGemm& lowered) {
        const Division division = undivided(kernel, lowered, device_);
        *lowered.schedule = division.schedule;
        lowered.schedule->joins_sibling = has_launched_;
        has_launched_ = true;
        lowered.arguments.append_extras(call_, lowered.companions);
        return lowered.arguments.launch(kernel.entry, division.blocks, launching_on(stream_));
    }

private:
    const Call& call_;
    const Device& device_;
    Stream stream_;
    bool has_launched_ = false;
};

/// Whether a kernel takes every GEMM of a call. Nothing is launched before that is known.
WAVETILE_NOINLINE inline Status check_fit(const KernelRecord& kernel, const Call& call) {
    LoweredGemm lowered;
    return for_each_gemm(
        call, [&](const GemmViews& views) { return kernel.lower(kernel, call, views, lowered); });
}

WAVETILE_NOINLINE inline Status run_whole(const KernelRecord& kernel, Call call,
                                          const Device& device, Stream stream) {
    if (kernel.instance.is_filter_gradient) {
        return Status::unsupported("this instance needs a workspace, and so a plan");
    }
    call.keeps_axes = is_direct(kernel.instance.main_loop);
    WAVETILE_TRY(check_fit(kernel, call));
    LoweredGemm lowered;
    WholeLauncher launcher(call, device, stream);
    return for_each_gemm(call, [&](const GemmViews& views) {
        WAVETILE_TRY(kernel.lower(kernel, call, views, lowered));
        return launcher.launch(kernel, lowered);
    });
}

/// Runs each GEMM of the call on the cheapest kernel that takes it. The list's last takes any.
WAVETILE_NOINLINE inline Status run_cheapest(const KernelList& kernels, const Call& call,
                                             const Device& device, Stream stream) {
    LoweredGemm lowered;
    WholeLauncher launcher(call, device, stream);
    const auto cycles_of = [&](const KernelRecord& kernel, const GemmSize& size) {
        return gemm_cycles(kernel, size, make_schedule(kernel.instance, size), device);
    };
    return for_each_gemm(call, [&](const GemmViews& views) {
        // Lowering is the slow part, so go by the unpadded size first, and lower only what could
        // win.
        const GemmSize size = size_of(*kernels.first, views);
        Array<double, max_default_kernels> cycles{};
        for (int i = 0; i < kernels.count; ++i) cycles[i] = cycles_of(kernels.first[i], size);
        constexpr double never = 1e300;
        Status refusal;
        for (int last_lowered = -1;;) {
            int best = 0;
            for (int i = 1; i < kernels.count; ++i) best = cycles[i] < cycles[best] ? i : best;
            if (cycles[best] == never) return refusal;

            const KernelRecord& kernel = kernels.first[best];
            if (best == last_lowered) return launcher.launch(kernel, lowered);
            refusal = kernel.lower(kernel, call, views, lowered);
            last_lowered = best;
            cycles[best] = refusal.ok() ? cycles_of(kernel, lowered.size) : never;
        }
    });
}

}  // namespace wavetile::detail
