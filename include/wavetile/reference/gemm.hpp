// The definition of a matrix product.
#pragma once

#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/reference/operation.hpp"

namespace wavetile::reference {

namespace detail {

inline Shape shape_of(const GemmProblem::Matrix& matrix) {
    return {.rank = 3,
            .lengths = {matrix.batch, matrix.rows, matrix.columns},
            .strides = {matrix.batch_stride, matrix.row_stride, matrix.column_stride}};
}

}  // namespace detail

/// The inputs are A and B. `problem` must be valid.
inline Operation gemm(const GemmProblem& problem, const GemmOrders& orders) {
    const Shape a = detail::shape_of(problem.a(orders.a));
    const Shape b = detail::shape_of(problem.b(orders.b));
    const detail::Run along_k{
        .count = problem.k, .first_step = a.strides[2], .second_step = b.strides[1]};
    return {.first = a,
            .second = b,
            .output = detail::shape_of(problem.d(orders.d)),
            .reduction_length = problem.k,
            .terms_of = [a, b, along_k](const Coordinates& at) {
                return detail::Terms{.first_offset = a.offset_of({at[0], at[1], 0}),
                                     .second_offset = b.offset_of({at[0], 0, at[2]}),
                                     .runs = {along_k}};
            }};
}

}  // namespace wavetile::reference
