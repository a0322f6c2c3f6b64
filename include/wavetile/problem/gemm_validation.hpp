// Whether a matrix product's sizes make sense.
#pragma once

#include "wavetile/problem/gemm_problem.hpp"
#include "wavetile/problem/validation.hpp"

namespace wavetile {

namespace detail {

/// A field of the problem, with the name that a failure gives it.
struct Field {
    const char* name;
    Long value;
};

struct MatrixFields {
    const char* name;
    Field rows;
    Field columns;
    Field leading;
    Field batch_stride;
};

WAVETILE_NOINLINE inline Status validate_matrix(const MatrixFields& matrix, MatrixOrder order,
                                                Long batch) {
    const bool by_rows = order == MatrixOrder::row_major;
    const Field& lines = by_rows ? matrix.rows : matrix.columns;
    const Field& line_length = by_rows ? matrix.columns : matrix.rows;
    const Field& leading = matrix.leading.value == packed_stride ? line_length : matrix.leading;

    FirstFailure check;
    check.range(leading.name, leading.value, line_length.value);
    Long size = 1;
    check.grow(size, lines.name, lines.value, matrix.name);
    check.grow(size, leading.name, leading.value, matrix.name);
    check.grow(size, "batch", batch, matrix.name);
    if (matrix.batch_stride.value != packed_stride) {
        Long reach = max<Long>(batch, 1);
        check.range(matrix.batch_stride.name, matrix.batch_stride.value, 0);
        check.grow(reach, matrix.batch_stride.name, matrix.batch_stride.value, matrix.name);
    }
    return check.status();
}

}  // namespace detail

/// Operations call this themselves.
inline Status validate(const GemmProblem& problem, const GemmOrders& orders) {
    const detail::Field m{"m", problem.m}, n{"n", problem.n}, k{"k", problem.k};
    detail::FirstFailure check;
    for (const detail::Field& size : {m, n, k, {"batch", problem.batch}}) {
        check.range(size.name, size.value, 0);
    }
    WAVETILE_TRY(check.status());
    WAVETILE_TRY(detail::validate_matrix(
        {"A", m, k, {"lda", problem.lda}, {"batch_stride_a", problem.batch_stride_a}}, orders.a,
        problem.batch));
    WAVETILE_TRY(detail::validate_matrix(
        {"B", k, n, {"ldb", problem.ldb}, {"batch_stride_b", problem.batch_stride_b}}, orders.b,
        problem.batch));
    WAVETILE_TRY(detail::validate_matrix(
        {"D", m, n, {"ldd", problem.ldd}, {"batch_stride_d", problem.batch_stride_d}}, orders.d,
        problem.batch));

    const GemmProblem::Matrix d = problem.d(orders.d);
    const Long lengths[] = {d.batch, d.rows, d.columns};
    const Long strides[] = {d.batch_stride, d.row_stride, d.column_stride};
    if (detail::overlapping_dimension(lengths, strides, 3) >= 0) {
        return Status::invalid("batch_stride_d is {}, which makes the matrices of D overlap",
                               d.batch_stride);
    }
    return {};
}

}  // namespace wavetile
