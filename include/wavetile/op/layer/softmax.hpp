// Softmax and log-softmax over any axes.
#pragma once

#include "wavetile/kernel/layer/softmax_passes.hpp"
#include "wavetile/op/layer/lower_groups.hpp"
#include "wavetile/problem/group_problems.hpp"

namespace wavetile {

namespace detail {

inline SoftmaxForm form_of(const SoftmaxProblem& problem) {
    return problem.is_logarithmic ? SoftmaxForm::logarithmic : SoftmaxForm::plain;
}

}  // namespace detail

/// An element at minus infinity is masked out. `y` may be `x`.
template <LayerNumber T, class Kernels = BuiltIn>
struct SoftmaxForward
    : detail::GroupOperation<SoftmaxForward<T, Kernels>, SoftmaxProblem, InputAndOutput<T>> {
private:
    friend typename SoftmaxForward::GroupOperation;

    static Status issue(const SoftmaxProblem& problem, const InputAndOutput<T>& tensors,
                        const detail::LayerCall& call) {
        return detail::run_pass<Kernels>(detail::SoftmaxPass<T>{detail::form_of(problem)},
                                         problem.axes,
                                         {detail::reading("x", tensors.x, problem.shape),
                                          detail::writing("y", tensors.y, problem.output())},
                                         call);
    }
};

template <class T>
struct SoftmaxGradients {
    /// The forward pass's output.
    const T* y;
    const T* dy;
    T* dx;
};

template <LayerNumber T, class Kernels = BuiltIn>
struct SoftmaxBackward
    : detail::GroupOperation<SoftmaxBackward<T, Kernels>, SoftmaxProblem, SoftmaxGradients<T>> {
private:
    friend typename SoftmaxBackward::GroupOperation;

    static Status issue(const SoftmaxProblem& problem, const SoftmaxGradients<T>& tensors,
                        const detail::LayerCall& call) {
        return detail::run_pass<Kernels>(detail::SoftmaxGradientPass<T>{detail::form_of(problem)},
                                         problem.axes,
                                         {detail::reading("y", tensors.y, problem.output()),
                                          detail::reading("dy", tensors.dy, problem.output()),
                                          detail::writing("dx", tensors.dx, problem.shape)},
                                         call);
    }
};

}  // namespace wavetile
