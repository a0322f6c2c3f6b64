// The convolution operations.
#pragma once

#include "wavetile/op/conv_traits.hpp"
#include "wavetile/op/conv_views.hpp"
#include "wavetile/op/plan/plan.hpp"
#include "wavetile/problem/conv_validation.hpp"

namespace wavetile {

namespace detail {

template <ConvDirection direction, ChannelOrder order, int rank>
struct ConvKind {
    static constexpr OperationTraits traits() { return conv_traits(direction, order, rank); }
};

template <ConvDirection direction, class Input, class Output, class Extras>
struct ConvTensors;

template <class Input, class Output, class Extras>
struct ConvTensors<ConvDirection::forward, Input, Output, Extras> {
    const Input* input;
    const Input* filter;
    Output* output;
    EpilogueInputs<typename Extras::Inputs> inputs{};
    typename Extras::Functor epilogue{};

    Array<const void*, 3> pointers() const { return {input, filter, output}; }
};

template <class Input, class Output, class Extras>
struct ConvTensors<ConvDirection::backward_data, Input, Output, Extras> {
    const Input* output_gradient;
    const Input* filter;
    Output* input_gradient;
    EpilogueInputs<typename Extras::Inputs> inputs{};
    typename Extras::Functor epilogue{};

    Array<const void*, 3> pointers() const { return {output_gradient, filter, input_gradient}; }
};

template <class Input, class Output, class Extras>
struct ConvTensors<ConvDirection::backward_weight, Input, Output, Extras> {
    const Input* input;
    const Input* output_gradient;
    Output* filter_gradient;
    EpilogueInputs<typename Extras::Inputs> inputs{};
    typename Extras::Functor epilogue{};

    Array<const void*, 3> pointers() const { return {output_gradient, input, filter_gradient}; }
};

}  // namespace detail

/// `ElementTypes` is one type such as `f16`, or `Types<Input, Output>`. `Layout` is `Nhwc` or
/// `Nchw` (`ChannelsLast` or `ChannelsFirst`): it is how packed tensors lie, and what the kernels
/// are made for. A problem with other strides still runs.
template <ConvDirection direction, class ElementTypes, class Layout, Tiling tiling = Tiling{},
          class Epilogue = Identity>
class Convolution {
    using Extras = detail::ExtrasOf<ElementTypes, Epilogue>;
    using Views = detail::ConvViews<direction>;
    using InputType = typename detail::TypesOf<ElementTypes>::Input;

    /// One dimension runs on the kernels for two.
    template <int rank>
    using Recipe = detail::Recipe<InputType, Extras, tiling,
                                  detail::ConvKind<direction, Layout::order, rank == 3 ? 3 : 2>>;

public:
    using Input = StorageOf<InputType>;
    using Output = typename Extras::Element;
    /// The three tensors, then the epilogue's further inputs, then the epilogue itself.
    using Tensors = detail::ConvTensors<direction, Input, Output, Extras>;
    using Plan = detail::Plan<Extras, Views, Tensors>;

    /// Queues the convolution on `stream`. It needs no workspace, and does not allocate or wait.
    template <int rank>
    static Status run(const ConvProblem<rank>& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem, direction));
        return detail::run<Recipe<rank>>(Views(problem, Layout::order), tensors, stream);
    }

    /// The names of the kernels that `run` and `plan` pick among on the current device.
    template <int rank = 2>
    static std::vector<std::string> instances() {
        return detail::instance_names<Recipe<rank>>();
    }

    /// A plan may use a workspace to repack an operand or split the reduction, where that is
    /// faster.
    template <int rank>
    static Result<Plan> plan(const ConvProblem<rank>& problem, const PlanOptions& options = {}) {
        WAVETILE_TRY(validate(problem, direction));
        return detail::make_plan<Recipe<rank>, Tensors>(
            Views(problem, Layout::order), detail::key_of(problem, direction, Layout::order),
            options);
    }
};

// nvcc 13 loses the `Tiling` when it spells out an alias template or a base class. So these are not
// aliases, and have a `Tensors` and a `Plan` of their own.

template <class ElementTypes, class Layout, Tiling tiling = Tiling{}, class Epilogue = Identity>
struct ConvForward : Convolution<ConvDirection::forward, ElementTypes, Layout, tiling, Epilogue> {
    using Tensors = typename ConvForward::Convolution::Tensors;
    using Plan = typename ConvForward::Convolution::Plan;
};

template <class ElementTypes, class Layout, Tiling tiling = Tiling{}, class Epilogue = Identity>
struct ConvBackwardData
    : Convolution<ConvDirection::backward_data, ElementTypes, Layout, tiling, Epilogue> {
    using Tensors = typename ConvBackwardData::Convolution::Tensors;
    using Plan = typename ConvBackwardData::Convolution::Plan;
};

template <class ElementTypes, class Layout, Tiling tiling = Tiling{}, class Epilogue = Identity>
struct ConvBackwardWeight
    : Convolution<ConvDirection::backward_weight, ElementTypes, Layout, tiling, Epilogue> {
    using Tensors = typename ConvBackwardWeight::Convolution::Tensors;
    using Plan = typename ConvBackwardWeight::Convolution::Plan;
};

}  // namespace wavetile
