// The matrix product: D = epilogue(A * B, further tensors).
#pragma once

#include "wavetile/op/plan.hpp"
#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/tensor/fold.hpp"

namespace wavetile {

namespace detail {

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

template <class Input, class Output, class Extras>
struct GemmTensors {
    const Input* a;
    const Input* b;
    Output* d;
    EpilogueInputs<typename Extras::Inputs> inputs{};
    typename Extras::Functor epilogue{};

    Array<const void*, 3> pointers() const { return {a, b, d}; }
};

template <MatrixOrder a, MatrixOrder b, MatrixOrder d>
struct GemmKind {
    static constexpr OperationTraits traits() {
        return {.a = {.order = a, .boxed_order = a},
                .b = {.order = transposed(b), .boxed_order = transposed(b)},
                .output_order = d,
                .prefers_tall_tiles = d == MatrixOrder::row_major};
    }
};

}  // namespace detail

/// `ElementTypes` is one type such as `f16`, or `Types<Input, Output>`. Each layout is `RowMajor`
/// or `ColumnMajor`.
template <class ElementTypes, class ALayout = RowMajor, class BLayout = RowMajor,
          class DLayout = RowMajor, Tiling tiling = Tiling{}, class Epilogue = Identity>
class Gemm {
    using Extras = detail::ExtrasOf<ElementTypes, Epilogue>;
    using InputType = typename detail::TypesOf<ElementTypes>::Input;
    static constexpr GemmOrders orders{ALayout::order, BLayout::order, DLayout::order};
    using Recipe =
        detail::Recipe<InputType, Extras, tiling, detail::GemmKind<orders.a, orders.b, orders.d>>;

public:
    using Input = StorageOf<InputType>;
    using Output = typename Extras::Element;

    using Tensors = detail::GemmTensors<Input, Output, Extras>;

    /// Queues the product on `stream`. It needs no workspace, and does not allocate or wait.
    static Status run(const GemmProblem& problem, const Tensors& tensors, Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem, orders));
        return detail::run<Recipe>(detail::MatrixViews(problem, orders), tensors, stream);
    }

    /// The names of the kernels that `run` and `plan` pick among on the current device.
    static std::vector<std::string> instances() { return detail::instance_names<Recipe>(); }

    /// A plan may use a workspace to repack an operand or split the reduction, where that is
    /// faster.
    static Result<Plan<Recipe, detail::MatrixViews, Tensors>> plan(
        const GemmProblem& problem, const PlanOptions& options = {}) {
        WAVETILE_TRY(validate(problem, orders));
        return Plan<Recipe, detail::MatrixViews, Tensors>::make(
            detail::MatrixViews(problem, orders), options);
    }
};

}  // namespace wavetile
