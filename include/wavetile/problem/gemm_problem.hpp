// A matrix product's sizes: D (m x n) = A (m x k) times B (k x n), `batch` times over.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/core/matrix_order.hpp"

namespace wavetile {

/// Asks for a stride to be derived, as in a packed tensor. It is not 0, because a batch stride of 0
/// shares one matrix among the batch.
inline constexpr Long packed_stride = -0x7FFFFFFFFFFFFFFF - 1;

/// The layouts of A, B and D.
struct GemmOrders {
    MatrixOrder a = MatrixOrder::row_major;
    MatrixOrder b = MatrixOrder::row_major;
    MatrixOrder d = MatrixOrder::row_major;
};

struct GemmProblem {
    Long m = 0;
    Long n = 0;
    Long k = 0;
    /// Elements from one row to the next, or one column to the next if column-major.
    Long lda = packed_stride;
    Long ldb = packed_stride;
    Long ldd = packed_stride;
    Long batch = 1;
    /// Elements from one matrix of the batch to the next.
    Long batch_stride_a = packed_stride;
    Long batch_stride_b = packed_stride;
    Long batch_stride_d = packed_stride;

    // The rest is meaningful only once `validate` has accepted the problem.

    struct Matrix {
        Long batch;
        Long rows;
        Long columns;
        Long batch_stride;
        Long row_stride;
        Long column_stride;

        /// Elements from the first to the last, gaps included.
        constexpr Long span() const {
            if (batch == 0 || rows == 0 || columns == 0) return 0;
            return (batch - 1) * batch_stride + (rows - 1) * row_stride +
                   (columns - 1) * column_stride + 1;
        }
    };

    constexpr Matrix a(MatrixOrder order) const { return matrix(m, k, lda, batch_stride_a, order); }
    constexpr Matrix b(MatrixOrder order) const { return matrix(k, n, ldb, batch_stride_b, order); }
    constexpr Matrix d(MatrixOrder order) const { return matrix(m, n, ldd, batch_stride_d, order); }

    constexpr double flops() const {
        return 2 * static_cast<double>(batch) * static_cast<double>(m) * static_cast<double>(n) *
               static_cast<double>(k);
    }

private:
    constexpr Matrix matrix(Long rows, Long columns, Long leading, Long batch_stride,
                            MatrixOrder order) const {
        const bool by_rows = order == MatrixOrder::row_major;
        if (leading == packed_stride) leading = max<Long>(by_rows ? columns : rows, 1);
        if (batch_stride == packed_stride) batch_stride = leading * (by_rows ? rows : columns);
        return {.batch = batch,
                .rows = rows,
                .columns = columns,
                .batch_stride = batch_stride,
                .row_stride = by_rows ? leading : 1,
                .column_stride = by_rows ? 1 : leading};
    }
};

}  // namespace wavetile
