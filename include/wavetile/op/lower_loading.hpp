// From views to the arguments of a kernel whose lanes do the loading; and every kernel's output.
#pragma once

#include "wavetile/core/vector.hpp"
#include "wavetile/op/kernel_record.hpp"

namespace wavetile::detail {

WAVETILE_NOINLINE inline Status check_shape(const char* name, const AffineMatrix& matrix,
                                            const MatrixShape& shape) {
    for (const Side side : {batch_side, row_side, column_side}) {
        if (matrix.sides[side].count > axes_of(shape, side)) {
            return Status::unsupported("a side of {} has {} axes, but this instance follows {}",
                                       name, matrix.sides[side].count, axes_of(shape, side));
        }
    }
    if (matrix.bounds <= shape.bounds) return {};
    return Status::unsupported("{} has {} padded dimensions, but this instance checks {}", name,
                               matrix.bounds, shape.bounds);
}

/// A tensor whose offsets are one part of a view's displacements.
struct AccessedTensor {
    const char* name;
    const void* data;
    int element_bytes;
    int part = 0;
};

/// Whether each run of `vector` elements along `side` is contiguous, aligned, and valid as a whole.
WAVETILE_NOINLINE inline Status check_vectors(const AccessedTensor& tensor,
                                              const AffineMatrix& matrix, Side side, int vector) {
    if (vector == 1) return {};
    const AffineAxis& run = matrix.sides[side].axes[0];
    if (run.length % vector != 0) {
        return Status::unsupported(
            "this instance moves {} elements of {} at a time, but its innermost length is {}",
            vector, tensor.name, run.length);
    }
    if (run.step.parts[tensor.part] != 1 || run.is_bounded()) {
        return Status::unsupported(
            "this instance needs {} contiguous and unpadded, but its innermost stride is {}",
            tensor.name, run.step.parts[tensor.part]);
    }
    for (const AffineSide& any_side : matrix.sides) {
        for (const AffineAxis& axis : any_side) {
            if (&axis == &run || axis.step.parts[tensor.part] % vector == 0) continue;
            return Status::unsupported(
                "this instance moves {} elements of {} at a time, but it has a stride of {}",
                vector, tensor.name, axis.step.parts[tensor.part]);
        }
    }
    const Long alignment = min(vector * tensor.element_bytes, widest_access_bytes);
    const Long excess = (reinterpret_cast<Long>(tensor.data) +
                         matrix.origin.parts[tensor.part] * tensor.element_bytes) &
                        (alignment - 1);
    if (excess == 0) return {};
    return Status::unsupported(
        "this instance needs {} aligned to {} bytes, but it starts {} past that", tensor.name,
        alignment, excess);
}

/// A bound on how far apart, in elements, any `count` consecutive indices of a side lie.
WAVETILE_NOINLINE inline Long reach_of(const AffineSide& side, Long count) {
    Long reach = 0;
    Long steps = count - 1;
    for (const AffineAxis& axis : side) {
        // An inner axis may wrap round, and then jumps back by its whole length.
        const bool is_outermost = &axis == side.end() - 1;
        reach += abs(axis.step.offset()) *
                 (is_outermost ? min(steps, axis.length - 1) : axis.length - 1);
        steps = ceil_div(steps, axis.length);
    }
    return reach;
}

WAVETILE_NOINLINE inline Status check_operand(const AccessedTensor& tensor,
                                              const AffineMatrix& matrix, const AccessForm& form,
                                              int tile_rows, int tile_depth) {
    WAVETILE_TRY(check_shape(tensor.name, matrix, form.shape));
    if (matrix.sides[column_side].length() == 0) return {};
    WAVETILE_TRY(check_vectors(tensor, matrix,
                               form.order == MatrixOrder::row_major ? column_side : row_side,
                               form.vector));
    if (form.is_far) return {};
    const Long reach = reach_of(matrix.sides[row_side], tile_rows) +
                       reach_of(matrix.sides[column_side], tile_depth);
    if (reach + form.vector < near_window_reach / tensor.element_bytes) return {};
    return Status::unsupported(
        "a tile of {} spans {} elements, but this instance reaches only 1 GiB", tensor.name, reach);
}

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

WAVETILE_NOINLINE inline Status lower_loading(const KernelRecord& kernel, const Call& call,
                                              const GemmViews& views, LoweredGemm& lowered) {
    const GemmInstance& instance = kernel.instance;
    WAVETILE_TRY(check_operand({call.names[call.a_role()], views.a_data, kernel.input.bytes},
                               views.a, instance.a, instance.m, instance.k));
    WAVETILE_TRY(check_operand({call.names[call.b_role()], views.b_data, kernel.input.bytes},
                               views.b, instance.b, instance.n, instance.k));
    auto& job = lowered.start<LoadingJob>();
    job.a = {views.a_data, MatrixMap::of(views.a)};
    job.b = {views.b_data, MatrixMap::of(views.b)};
    lowered.arguments.note_address(&job.a.data);
    lowered.arguments.note_address(&job.b.data);
    lowered.size = size_of(kernel, views);
    return lower_output(kernel, call, views.d, {1, 1, 1}, lowered);
}

}  // namespace wavetile::detail
