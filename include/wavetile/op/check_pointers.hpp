// Whether a call's pointers can be used, with or without a plan.
#pragma once

#include "wavetile/op/address.hpp"
#include "wavetile/op/instance/kernel_record.hpp"

namespace wavetile::detail {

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

}  // namespace wavetile::detail
