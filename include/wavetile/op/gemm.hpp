// The matrix product: D = epilogue(A * B, further tensors).
#pragma once

#include "wavetile/op/matrix_views.hpp"
#include "wavetile/op/plan/plan.hpp"

namespace wavetile {

namespace detail {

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
    static constexpr OperationTraits traits() { return gemm_traits({a, b, d}); }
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
    using Plan = detail::Plan<Extras, detail::MatrixViews, Tensors>;

    /// Queues the product on `stream`. It needs no workspace, and does not allocate or wait.
    static Status run(const GemmProblem& problem, const Tensors& tensors, Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem, orders));
        return detail::run<Recipe>(detail::MatrixViews(problem, orders), tensors, stream);
    }

    /// The names of the kernels that `run` and `plan` pick among on the current device.
    static std::vector<std::string> instances() { return detail::instance_names<Recipe>(); }

    /// A plan may use a workspace to repack an operand or split the reduction, where that is
    /// faster.
    static Result<Plan> plan(const GemmProblem& problem, const PlanOptions& options = {}) {
        WAVETILE_TRY(validate(problem, orders));
        return detail::make_plan<Recipe, Tensors>(detail::MatrixViews(problem, orders),
                                                  detail::key_of(problem, orders), options);
    }
};

}  // namespace wavetile
