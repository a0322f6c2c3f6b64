// Transposed convolution, which is backward data under other names.
#pragma once

#include "wavetile/op/convolution.hpp"
#include "wavetile/problem/conv_transpose_problem.hpp"

namespace wavetile {

/// The template arguments are `Convolution`'s.
template <class ElementTypes, class Layout, Tiling tiling = Tiling{}, class Epilogue = Identity>
class ConvTranspose {
    using Extras = detail::ExtrasOf<ElementTypes, Epilogue>;
    /// Named through a template parameter, so that only a file which uses this class compiles them.
    using Views =
        typename detail::Dependent<detail::ConvViews<ConvDirection::backward_data>, Layout>::Type;
    using InputType = typename detail::TypesOf<ElementTypes>::Input;

    template <int rank>
    using Recipe = detail::Recipe<
        InputType, Extras, tiling,
        detail::ConvKind<ConvDirection::backward_data, Layout::order, rank == 3 ? 3 : 2>>;

    template <int rank>
    static Views views_of(const ConvTransposeProblem<rank>& problem) {
        Views views(problem.adjoint(), Layout::order);
        views.names = {"input", "filter", "output"};
        return views;
    }

public:
    using Input = StorageOf<InputType>;
    using Output = typename Extras::Element;
    using Tensors = detail::ConvTensors<ConvDirection::forward, Input, Output, Extras>;
    using Plan = detail::Plan<Extras, Views, Tensors>;

    template <int rank>
    static Status run(const ConvTransposeProblem<rank>& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        return detail::run<Recipe<rank>>(views_of(problem), tensors, stream);
    }

    template <int rank = 2>
    static std::vector<std::string> instances() {
        return detail::instance_names<Recipe<rank>>();
    }

    template <int rank>
    static Result<Plan> plan(const ConvTransposeProblem<rank>& problem,
                             const PlanOptions& options = {}) {
        WAVETILE_TRY(validate(problem));
        return detail::make_plan<Recipe<rank>, Tensors>(
            views_of(problem),
            detail::key_of(problem.adjoint(), ConvDirection::backward_data, Layout::order),
            options);
    }
};

}  // namespace wavetile
