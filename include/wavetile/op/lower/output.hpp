// From the result's view to the output and the companions of any GEMM kernel's job.
#pragma once

#include "wavetile/op/lower/check_access.hpp"

namespace wavetile::detail {

/// The epilogue's inputs as parts of the result's view.
inline AccessedTensor accessed_input(const Call& call, int index) {
    const InputSource& input = call.inputs[index];
    return {"an input", input.data, input.element_bytes, 1 + max_bounds + index};
}

inline void mark_vector_inputs(const Call& call, const AffineMatrix& d, int vector,
                               LoweredGemm& lowered) {
    for (int i = 0; i < call.input_count; ++i) {
        lowered.companions[i].is_vector =
            check_vectors(accessed_input(call, i), d, column_side, vector).ok();
    }
}

/// `run_multiples` is indexed by the sides of `d`.
WAVETILE_NOINLINE inline Status lower_output(const KernelRecord& kernel, const Call& call,
                                             AffineMatrix d, Array<int, 3> run_multiples,
                                             LoweredGemm& lowered) {
    if (kernel.instance.output.order == MatrixOrder::column_major) {
        d.transpose();
        run_multiples = {1, run_multiples[column_side], run_multiples[row_side]};
    }
    WAVETILE_TRY(check_shape("D", d, kernel.instance.output.shape));
    const void* data = call.tensors[result].data;
    *lowered.output = {
        .data = const_cast<void*>(data),
        .map = MatrixMap::of(d, run_multiples),
        .is_vector =
            check_vectors({"D", data, kernel.output.bytes}, d, column_side, output_vector).ok(),
        .partial_sums = nullptr};
    for (int i = 0; i < call.companion_count(); ++i) {
        Companion& companion = lowered.companions[i];
        companion = {
            .data = nullptr, .origin = d.origin.companion(i), .strides = {}, .is_vector = false};
        for (int side = 0; side < 3; ++side) {
            for (int axis = 0; axis < d.sides[side].count; ++axis) {
                companion.strides[side][axis] = d.sides[side].axes[axis].step.companion(i);
            }
        }
        if (i < call.input_count) companion.data = call.inputs[i].data;
    }
    mark_vector_inputs(call, d, output_vector, lowered);
    return {};
}

}  // namespace wavetile::detail
