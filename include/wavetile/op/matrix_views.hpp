// A plain matrix product as the planner sees it.
#pragma once

#include <utility>

#include "wavetile/op/contraction.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/tensor/fold.hpp"

namespace wavetile::detail {

class MatrixViews final : public Contraction {
public:
    static constexpr Array<const char*, 3> names{"a", "b", "d"};

    MatrixViews(const GemmProblem& problem, const GemmOrders& orders)
        : tensors_{tensor(problem.a(orders.a)), tensor(transposed(problem.b(orders.b))),
                   tensor(problem.d(orders.d))} {}

    const StridedTensors& tensors() const { return tensors_; }

    AffineMatrix view(Role role, Long /*gemm*/, const StridedTensors& tensors) const override {
        const auto dimension = [&](int i) {
            return axis(tensors[role].lengths[i], tensors[role].strides[i]);
        };
        return fold(strided(dimension(0), dimension(4), dimension(1)));
    }

private:
    /// Kernels see B so, which makes both operands rows by depth.
    static GemmProblem::Matrix transposed(GemmProblem::Matrix matrix) {
        std::swap(matrix.rows, matrix.columns);
        std::swap(matrix.row_stride, matrix.column_stride);
        return matrix;
    }

    static StridedTensor tensor(const GemmProblem::Matrix& matrix) {
        return {.data = nullptr,
                .lengths = {matrix.batch, matrix.columns, 1, 1, matrix.rows},
                .strides = {matrix.batch_stride, matrix.column_stride, 0, 0, matrix.row_stride},
                .contiguous_dimensions = {1, 4}};
    }

    StridedTensors tensors_;
};

constexpr OperationTraits gemm_traits(const GemmOrders& orders) {
    return {.a = {.order = orders.a, .boxed_order = orders.a},
            .b = {.order = transposed(orders.b), .boxed_order = transposed(orders.b)},
            .output_order = orders.d,
            .prefers_tall_tiles = orders.d == MatrixOrder::row_major};
}

}  // namespace wavetile::detail
