// Layer and RMS normalisation. The scale, the bias and their gradients have the shape
// `problem.parameters()`, and the statistics `problem.statistics()`. A null scale counts as ones
// and a null bias as zeros, and a null statistic or gradient is not written.
#pragma once

#include "wavetile/op/layer/lower_row_gradient.hpp"
#include "wavetile/problem/group_problems.hpp"

namespace wavetile {

template <class T, class Parameter>
struct LayerNormTensors {
    const T* x = nullptr;
    const Parameter* scale = nullptr;
    const Parameter* bias = nullptr;
    T* y = nullptr;
    /// For the backward pass. RMS normalisation needs no mean.
    float* mean = nullptr;
    float* inverse_deviation = nullptr;
};

template <LayerNumber T, LayerNumber Parameter = T, class Kernels = BuiltIn>
struct LayerNormForward : detail::GroupOperation<LayerNormForward<T, Parameter, Kernels>,
                                                 LayerNormProblem, LayerNormTensors<T, Parameter>> {
private:
    friend typename LayerNormForward::GroupOperation;

    static Status issue(const LayerNormProblem& problem,
                        const LayerNormTensors<T, Parameter>& tensors,
                        const detail::LayerCall& call) {
        using detail::reading, detail::writing;
        const TensorShape statistics = problem.statistics();
        const TensorShape parameters = problem.parameters();
        return detail::run_pass<Kernels>(
            detail::LayerNormPass<T, Parameter>{
                {}, problem.epsilon, problem.kind == NormKind::layer},
            problem.axes,
            {reading("x", tensors.x, problem.shape),
             reading("scale", tensors.scale, parameters).optional(1),
             reading("bias", tensors.bias, parameters).optional(),
             writing("y", tensors.y, problem.output()),
             writing("mean", tensors.mean, statistics).optional(),
             writing("inverse_deviation", tensors.inverse_deviation, statistics).optional()},
            call);
    }
};

template <class T, class Parameter>
struct LayerNormGradients {
    const T* x = nullptr;
    const T* dy = nullptr;
    const Parameter* scale = nullptr;
    /// From the forward pass.
    const float* mean = nullptr;
    const float* inverse_deviation = nullptr;
    T* dx = nullptr;
    Parameter* dscale = nullptr;
    Parameter* dbias = nullptr;
};

template <LayerNumber T, LayerNumber Parameter = T, class Kernels = BuiltIn>
struct LayerNormBackward
    : detail::GroupOperation<LayerNormBackward<T, Parameter, Kernels>, LayerNormProblem,
                             LayerNormGradients<T, Parameter>> {
private:
    friend typename LayerNormBackward::GroupOperation;

    static Status issue(const LayerNormProblem& problem,
                        const LayerNormGradients<T, Parameter>& tensors,
                        const detail::LayerCall& call) {
        using detail::reading, detail::writing;
        const bool is_centred = problem.kind == NormKind::layer;
        const bool is_question = call.needed_bytes != nullptr;
        const TensorShape parameters = problem.parameters();
        const auto x = reading("x", tensors.x, problem.shape);
        const auto dy = reading("dy", tensors.dy, problem.output());
        auto mean = reading("mean", is_centred ? tensors.mean : nullptr, problem.statistics());
        mean.may_be_null = !is_centred;
        const auto inverse_deviation =
            reading("inverse_deviation", tensors.inverse_deviation, problem.statistics());

        const detail::LayerNormGradientPass<T, Parameter> pass{
            {}, detail::share_of_group(problem.shape, problem.axes), is_centred};
        const detail::BoundTensors rows{x,
                                        dy,
                                        reading("scale", tensors.scale, parameters).optional(1),
                                        writing("dx", tensors.dx, problem.shape).optional(),
                                        mean,
                                        inverse_deviation};
        if (!is_question) WAVETILE_TRY(rows.check_pointers());
        const bool wants_dx = is_question || tensors.dx != nullptr;
        const bool wants_parameters =
            is_question || tensors.dscale != nullptr || tensors.dbias != nullptr;

        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const detail::JointAxes axes(rows, problem.shape, problem.axes);
        const auto sharing = detail::share_rows(
            axes, detail::sizes_of(Inputs<T, Parameter>{}).width(), device->compute_units);
        if (sharing && is_question) {
            *call.needed_bytes = sharing->workspace_bytes();
        } else if (sharing && wants_dx && wants_parameters && call.workspace.data != nullptr) {
            return detail::run_row_gradient<Kernels>(pass, axes, *sharing, tensors.dscale,
                                                     tensors.dbias, call);
        }

        // First, so that `dx` may be `dy`.
        if (wants_parameters) {
            WAVETILE_TRY(
                detail::run_pass<Kernels>(detail::LayerNormParameterPass<T, Parameter>{},
                                          problem.axes.others(problem.shape.rank),
                                          {x, dy, mean, inverse_deviation,
                                           writing("dscale", tensors.dscale, parameters).optional(),
                                           writing("dbias", tensors.dbias, parameters).optional()},
                                          call));
        }
        return wants_dx ? detail::run_pass<Kernels>(pass, problem.axes, rows, call) : Status{};
    }
};

}  // namespace wavetile
