// Whether a kernel's lanes can follow a view: its axes, its bounds and its vectors.
#pragma once

#include "wavetile/core/vector.hpp"
#include "wavetile/op/address.hpp"
#include "wavetile/op/instance/kernel_record.hpp"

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
    const Long excess =
        (address_of(tensor.data) + matrix.origin.parts[tensor.part] * tensor.element_bytes) &
        (alignment - 1);
    if (excess == 0) return {};
    return Status::unsupported(
        "this instance needs {} aligned to {} bytes, but it starts {} past that", tensor.name,
        alignment, excess);
}

}  // namespace wavetile::detail
