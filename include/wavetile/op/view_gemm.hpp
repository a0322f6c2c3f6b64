// The stock GEMM kernels over views of the user's own.
#pragma once

#include "wavetile/op/gemm.hpp"
#include "wavetile/op/user_views.hpp"

namespace wavetile {

/// Views made of the library's own transforms, merged last, get every kernel, TMA included. Any
/// other (with a swizzle, a user's transform, or a transform of a merged dimension) gets the narrow
/// loads.
template <class ElementTypes, Tiling tiling = Tiling{}, class Epilogue = Identity>
class ViewGemm {
    using InputType = typename detail::TypesOf<ElementTypes>::Input;
    using PlainExtras = detail::ExtrasOf<ElementTypes, Epilogue>;

    template <class A, class B, class D>
    using ViewExtras =
        detail::Extras<Epilogue, SumOf<InputType>, typename PlainExtras::Element,
                       detail::KernelView<A>, detail::KernelView<B>, detail::KernelView<D>>;

    template <class A, class B, class D>
    struct Recipe
        : detail::Recipe<InputType, ViewExtras<A, B, D>, detail::ViewKind<A, B, D>::tiling(tiling),
                         detail::ViewKind<A, B, D>> {
        static_assert(detail::ViewKind<A, B, D>::folds || !tiling.swap_operands,
                      "only views that fold can be swapped");
    };

public:
    using Input = StorageOf<InputType>;
    using Output = typename PlainExtras::Element;
    using Tensors = detail::GemmTensors<Input, Output, PlainExtras>;
    template <class A, class B, class D>
    using Plan = detail::Plan<ViewExtras<A, B, D>, detail::UserViews<A, B, D>, Tensors>;

    /// Queues the product on `stream`. The elements of `d` must not overlap.
    template <class A, class B, class D>
    static Status run(const ViewProblem<A, B, D>& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        const detail::UserViews views(problem);
        WAVETILE_TRY(views.validate());
        return detail::run<Recipe<A, B, D>>(views, tensors, stream);
    }

    /// A plan may use a workspace to split the reduction.
    template <class A, class B, class D>
    static Result<Plan<A, B, D>> plan(const ViewProblem<A, B, D>& problem,
                                      const PlanOptions& options = {}) {
        const detail::UserViews views(problem);
        WAVETILE_TRY(views.validate());
        return detail::make_plan<Recipe<A, B, D>, Tensors>(views, {}, options);
    }
};

}  // namespace wavetile
