// Batch normalisation. Every `float` tensor here has the shape `problem.statistics()`. A null scale
// counts as ones and a null bias as zeros, and a null output of that shape is not written.
#pragma once

#include "wavetile/kernel/layer/batch_norm_passes.hpp"
#include "wavetile/op/layer/lower_groups.hpp"
#include "wavetile/problem/group_problems.hpp"

namespace wavetile {

template <class T>
struct BatchNormTensors {
    const T* x = nullptr;
    const float* scale = nullptr;
    const float* bias = nullptr;
    /// With none, only the statistics are found.
    T* y = nullptr;
    /// The batch's, for the backward pass.
    float* mean = nullptr;
    float* inverse_deviation = nullptr;
    /// The variance is the unbiased one.
    float* running_mean = nullptr;
    float* running_variance = nullptr;
    /// Where the old running values are, if not in the two above.
    const float* previous_mean = nullptr;
    const float* previous_variance = nullptr;
};

/// Training: it normalises by the batch's own statistics.
template <LayerNumber T, class Kernels = BuiltIn>
struct BatchNormForward
    : detail::GroupOperation<BatchNormForward<T, Kernels>, BatchNormProblem, BatchNormTensors<T>> {
private:
    friend typename BatchNormForward::GroupOperation;

    static Status issue(const BatchNormProblem& problem, const BatchNormTensors<T>& tensors,
                        const detail::LayerCall& call) {
        using detail::reading, detail::writing;
        const TensorShape group = problem.statistics();
        const auto old = [&](const char* name, const float* previous, const float* running) {
            return reading(name, previous != nullptr ? previous : running, group).optional();
        };
        return detail::run_pass<Kernels>(
            detail::BatchNormPass<T>{{}, problem.epsilon, problem.momentum}, problem.axes(),
            {reading("x", tensors.x, problem.shape),
             writing("y", tensors.y, problem.output()).optional(),
             reading("scale", tensors.scale, group).optional(1),
             reading("bias", tensors.bias, group).optional(),
             old("previous_mean", tensors.previous_mean, tensors.running_mean),
             old("previous_variance", tensors.previous_variance, tensors.running_variance),
             writing("mean", tensors.mean, group).optional(),
             writing("inverse_deviation", tensors.inverse_deviation, group).optional(),
             writing("running_mean", tensors.running_mean, group).optional(),
             writing("running_variance", tensors.running_variance, group).optional()},
            call);
    }
};

/// Statistics that were found earlier. Give one of the last two.
struct GivenStatistics {
    const float* mean = nullptr;
    const float* variance = nullptr;
    const float* inverse_deviation = nullptr;
};

namespace detail {

struct BoundSpread {
    BoundTensor tensor;
    GivenSpread form;
};

inline Result<BoundSpread> spread_of(const GivenStatistics& statistics,
                                     const BatchNormProblem& problem) {
    const bool is_variance = statistics.variance != nullptr;
    if (is_variance && statistics.inverse_deviation != nullptr) {
        return Status::invalid("statistics has both a variance and an inverse_deviation");
    }
    return BoundSpread{reading(is_variance ? "variance" : "inverse_deviation",
                               is_variance ? statistics.variance : statistics.inverse_deviation,
                               problem.statistics()),
                       {problem.epsilon, is_variance}};
}

}  // namespace detail

template <LayerNumber T, class Kernels = BuiltIn>
struct BatchNormInference {
    struct Tensors {
        const T* x = nullptr;
        const float* scale = nullptr;
        const float* bias = nullptr;
        GivenStatistics statistics;
        T* y = nullptr;
    };

    static Status run(const BatchNormProblem& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        using detail::reading;
        WAVETILE_TRY(validate(problem));
        const auto spread = detail::spread_of(tensors.statistics, problem);
        if (!spread) return spread.status();
        const TensorShape group = problem.statistics();
        return detail::run_pass<Kernels>(
            detail::FrozenBatchNormPass<T>{spread->form}, problem.axes(),
            {reading("x", tensors.x, problem.shape),
             detail::writing("y", tensors.y, problem.output()),
             reading("scale", tensors.scale, group).optional(1),
             reading("bias", tensors.bias, group).optional(),
             reading("mean", tensors.statistics.mean, group), spread->tensor},
            {.stream = stream});
    }
};

template <class T>
struct BatchNormGradients {
    const T* x = nullptr;
    const T* dy = nullptr;
    const float* scale = nullptr;
    /// Those that the forward pass used.
    GivenStatistics statistics;
    /// With none, only the two below are found.
    T* dx = nullptr;
    float* dscale = nullptr;
    float* dbias = nullptr;
    /// The forward pass was inference, so the statistics do not depend on `x`.
    bool is_frozen = false;
};

template <LayerNumber T, class Kernels = BuiltIn>
struct BatchNormBackward : detail::GroupOperation<BatchNormBackward<T, Kernels>, BatchNormProblem,
                                                  BatchNormGradients<T>> {
private:
    friend typename BatchNormBackward::GroupOperation;

    static Status issue(const BatchNormProblem& problem, const BatchNormGradients<T>& tensors,
                        const detail::LayerCall& call) {
        using detail::reading, detail::writing;
        const auto spread = detail::spread_of(tensors.statistics, problem);
        if (!spread) return spread.status();
        const TensorShape group = problem.statistics();
        const float share =
            tensors.is_frozen ? 0 : detail::share_of_group(problem.shape, problem.axes());
        return detail::run_pass<Kernels>(
            detail::BatchNormGradientPass<T>{{}, spread->form, share}, problem.axes(),
            {reading("x", tensors.x, problem.shape), reading("dy", tensors.dy, problem.output()),
             writing("dx", tensors.dx, problem.shape).optional(),
             reading("scale", tensors.scale, group).optional(1),
             reading("mean", tensors.statistics.mean, group), spread->tensor,
             writing("dscale", tensors.dscale, group).optional(),
             writing("dbias", tensors.dbias, group).optional()},
            call);
    }
};

}  // namespace wavetile
