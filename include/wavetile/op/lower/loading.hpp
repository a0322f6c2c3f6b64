// From views to the arguments of a kernel whose lanes do the loading.
#pragma once

#include "wavetile/op/lower/output.hpp"

namespace wavetile::detail {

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
