// A matrix product as the readers collect it: in either convention, and with its arguments' names.
#pragma once

#include "workload/text.hpp"
#include "workload/workload.hpp"

namespace wavetile::profiler {

struct MatrixShape {
    MatrixOrder order = MatrixOrder::column_major;
    Argument leading{.value = packed_stride};
    Argument batch_stride{.value = packed_stride};
};

struct GemmShape {
    Argument m;
    Argument n;
    Argument k;
    Argument batch{.value = 1};
    MatrixShape a;
    MatrixShape b;
    MatrixShape d;
};

/// How the matrix that a BLAS call multiplies lies in memory.
constexpr MatrixOrder blas_order(bool is_transposed) {
    return is_transposed ? MatrixOrder::row_major : MatrixOrder::column_major;
}

/// Throws a `Failure` that names the argument at fault.
GemmWorkload gemm_workload(const GemmShape& shape, const ElementTypes& types);

}  // namespace wavetile::profiler
