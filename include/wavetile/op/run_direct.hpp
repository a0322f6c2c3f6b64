// Running a call with no plan and no workspace; and the steps that a plan's run shares with it.
#pragma once

#include <cstring>

#include "wavetile/op/cost_model.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile::detail {

WAVETILE_NOINLINE inline Status check_pointer(const char* name, const void* data,
                                              int element_bytes) {
    if (data == nullptr) return Status::invalid("the pointer to {} is null", name);
    const Long excess = reinterpret_cast<Long>(data) % element_bytes;
    if (excess == 0) return {};
    return Status::invalid("the pointer to {} is {} bytes past a multiple of {}", name, excess,
                           element_bytes);
}

/// As in BLAS, a tensor that is never touched may be null.
WAVETILE_NOINLINE inline Status check_pointers(const Call& call, const KernelRecord& kernel) {
    if (call.tensors[result].is_empty()) return {};
    WAVETILE_TRY(check_pointer(call.names[result], call.tensors[result].data, kernel.output.bytes));
    if (!call.tensors[first_operand].is_empty() && !call.tensors[second_operand].is_empty()) {
        for (const Role role : {first_operand, second_operand}) {
            WAVETILE_TRY(
                check_pointer(call.names[role], call.tensors[role].data, kernel.input.bytes));
        }
    }
    constexpr const char* names[max_epilogue_inputs] = {"inputs[0]", "inputs[1]", "inputs[2]",
                                                        "inputs[3]"};
    for (int i = 0; i < call.input_count; ++i) {
        if (call.inputs[i].is_like_output && !call.output_folds) {
            return Status::unsupported("{} is like_output, which needs an output view that folds",
                                       names[i]);
        }
        if (!call.inputs[i].is_absent) {
            WAVETILE_TRY(
                check_pointer(names[i], call.inputs[i].data, call.inputs[i].element_bytes));
        }
    }
    return {};
}

/// Puts the call's extras after a job of `job_bytes` in `lowered.bytes`.
WAVETILE_NOINLINE inline void append_extras(const Call& call, int job_bytes, LoweredGemm& lowered) {
    std::memcpy(lowered.bytes + job_bytes, call.extras, call.extras_bytes);
    std::memcpy(lowered.bytes + job_bytes, &lowered.companions,
                (call.input_count + (call.wants_where ? 3 : 0)) * sizeof(Companion));
}

WAVETILE_NOINLINE inline Status launch_gemm(const KernelRecord& kernel, const Call& call,
                                            const Schedule& schedule, const Device& device,
                                            LoweredGemm& lowered, Stream stream) {
    const int blocks = blocks_of(schedule, kernel.instance, device);
    *lowered.schedule = schedule;
    lowered.schedule->workers = blocks / kernel.instance.cluster;
    append_extras(call, lowered.job_bytes, lowered);
    return backend::launch(kernel.entry, lowered.bytes, blocks, stream);
}

/// Whether a kernel takes every GEMM of a call. Nothing is launched before that is known.
WAVETILE_NOINLINE inline Status check_fit(const KernelRecord& kernel, Call call) {
    call.extras = nullptr;
    LoweredGemm lowered;
    return for_each_gemm(
        call, [&](const GemmViews& views) { return kernel.lower(kernel, call, views, lowered); });
}

WAVETILE_NOINLINE inline Status run_whole(const KernelRecord& kernel, const Call& call,
                                          const Device& device, Stream stream) {
    LoweredGemm lowered;
    return for_each_gemm(call, [&](const GemmViews& views) {
        WAVETILE_TRY(kernel.lower(kernel, call, views, lowered));
        return launch_gemm(kernel, call, make_schedule(kernel.instance, lowered.size), device,
                           lowered, stream);
    });
}

/// Runs each GEMM of the call on the cheapest kernel that takes it. The list's last takes any.
WAVETILE_NOINLINE inline Status run_cheapest(const KernelList& kernels, const Call& call,
                                             const Device& device, Stream stream) {
    LoweredGemm lowered;
    return for_each_gemm(call, [&](const GemmViews& views) {
        // Lowering is the slow part, so go by the unpadded size first, and lower only what could
        // win.
        const GemmSize size{views.batch(), views.m(), views.n(), views.k()};
        Array<double, max_default_kernels> cycles{};
        for (int i = 0; i < kernels.count; ++i) {
            cycles[i] = gemm_cycles(kernels.first[i],
                                    make_schedule(kernels.first[i].instance, size), device);
        }
        constexpr double never = 1e300;
        Status refusal;
        for (int last_lowered = -1;;) {
            int best = 0;
            for (int i = 1; i < kernels.count; ++i) best = cycles[i] < cycles[best] ? i : best;
            if (cycles[best] == never) return refusal;
            const KernelRecord& kernel = kernels.first[best];
            if (best == last_lowered) {
                return launch_gemm(kernel, call, make_schedule(kernel.instance, lowered.size),
                                   device, lowered, stream);
            }
            refusal = kernel.lower(kernel, call, views, lowered);
            last_lowered = best;
            cycles[best] =
                refusal.ok()
                    ? gemm_cycles(kernel, make_schedule(kernel.instance, lowered.size), device)
                    : never;
        }
    });
}

}  // namespace wavetile::detail
