// A plain matrix product as the planner sees it.
#pragma once

#include "wavetile/op/contraction.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/tensor/fold.hpp"

namespace wavetile::detail {

class MatrixViews final : public Contraction {
public:
    static constexpr Array<const char*, 3> names{"a", "b", "d"};

    MatrixViews(const GemmProblem& problem, const GemmOrders& orders)
        : tensors_{tensor(problem.a(orders.a), false), tensor(problem.b(orders.b), true),
                   tensor(problem.d(orders.d), false)} {}

    const StridedTensors& tensors() const { return tensors_; }

    AffineMatrix view(Role role, Long /*gemm*/, const StridedTensors& tensors) const override {
        const auto dimension = [&](int i) {
            return axis(tensors[role].lengths[i], tensors[role].strides[i]);
        };
        return fold(strided(dimension(0), dimension(4), dimension(1)));
    }

private:
    /// Kernels see B transposed, so that both operands are rows by depth.
    static StridedTensor tensor(GemmProblem::Matrix matrix, bool is_transposed) {
        if (is_transposed) {
            matrix = {matrix.batch,        matrix.columns,       matrix.rows,
                      matrix.batch_stride, matrix.column_stride, matrix.row_stride};
        }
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
