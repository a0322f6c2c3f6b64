// The part of a plan that is the same for every operation.
#pragma once

#include "wavetile/op/describe.hpp"

namespace wavetile::detail {

inline Status check_workspace(const Workspace& workspace, Long needed_bytes) {
    if (needed_bytes == 0) return {};
    if (workspace.bytes < static_cast<std::size_t>(needed_bytes)) {
        return Status::invalid("the workspace has {} bytes, but {} are needed",
                               static_cast<Long>(workspace.bytes), needed_bytes);
    }
    return check_pointer("the workspace", workspace.data, widest_access_bytes);
}

struct PlanState {
    Device device;
    KernelList kernels;
    HelperKernels helpers;
    Strategy strategy;

    /// The call as the planner saw it: with pointers that have only the promised alignment.
    Call as_planned(Call call) const {
        const Long address = strategy.options.alignment;
        for (StridedTensor& tensor : call.tensors) {
            tensor.data =
                reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
        }
        return call;
    }

    WAVETILE_NOINLINE Status choose(const Call& call, const PlanOptions& options) {
        if (options.parts < 0) {
            return Status::invalid("parts is {}, but must be at least 0", options.parts);
        }
        if (!is_power_of_two(options.alignment)) {
            return Status::invalid("alignment is {}, but must be a power of two",
                                   options.alignment);
        }
        if (options.instance != nullptr) {
            const KernelRecord* named = kernels.begin();
            while (named != kernels.end() && name_of(*named) != options.instance) ++named;
            if (named == kernels.end()) {
                return Status::invalid("this operation has no instance named {}", options.instance);
            }
            kernels = {named, 1};
        }
        strategy.options = options;
        const auto chosen = choose_strategy(kernels, as_planned(call), options, device);
        if (chosen) strategy = *chosen;
        return chosen.status();
    }

    WAVETILE_NOINLINE Status run(const Call& call, const Workspace& workspace,
                                 Stream stream) const {
        WAVETILE_TRY(check_pointers(call, *strategy.kernel));
        WAVETILE_TRY(check_workspace(workspace, strategy.workspace_bytes));
        const Long misalignment = (reinterpret_cast<Long>(call.tensors[first_operand].data) |
                                   reinterpret_cast<Long>(call.tensors[second_operand].data)) &
                                  (min(strategy.options.alignment, widest_access_bytes) - 1);
        if (misalignment == 0) {
            return execute(strategy, helpers, call, device, workspace.data, stream);
        }

        const PlanOptions within_workspace{.workspace_limit =
                                               static_cast<std::size_t>(strategy.workspace_bytes)};
        const auto other = choose_strategy(kernels, call, within_workspace, device);
        if (!other) return other.status();
        return execute(*other, helpers, call, device, workspace.data, stream);
    }
};

}  // namespace wavetile::detail
