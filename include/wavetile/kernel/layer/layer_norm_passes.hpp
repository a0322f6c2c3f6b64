// Layer and RMS normalisation, as passes of the group kernel. Each place within a group has its own
// scale and bias. RMS normalisation is the same kernels, not `is_centred`.
#pragma once

#include "wavetile/kernel/layer/group_jobs.hpp"
#include "wavetile/kernel/layer/statistics.hpp"

namespace wavetile::detail {

template <class T, class Parameter>
struct LayerNormPass : GathersMoments {
    static constexpr ResidentLanes resident_lanes{.along = 1024};
    using Held = Inputs<T>;
    using Late = Inputs<Parameter, Parameter>;
    using Written = Outputs<T>;
    using Known = Array<float, 0>;
    /// The mean and the inverse deviation.
    using Summaries = Outputs<float, float>;

    float epsilon;
    bool is_centred;

    WAVETILE_DEVICE Array<float, 2> summarise(State state, const Known& /*known*/) const {
        const float mean_square = state.variance() + (is_centred ? 0 : state.mean * state.mean);
        return {is_centred ? state.mean : 0, arch::reciprocal_root(mean_square + epsilon)};
    }
    WAVETILE_DEVICE Standardiser rewriter(State state, const Known& known) const {
        const auto summaries = summarise(state, known);
        return {summaries[0], summaries[1], 0};
    }
};

/// It holds the input, the output's gradient and the scale.
template <class T, class Parameter>
struct LayerNormGradientPass : GathersGradientSums {
    static constexpr ResidentLanes resident_lanes{.along = 512};
    using Held = Inputs<T, T, Parameter>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    enum { mean, inverse_deviation };
    using Known = Array<float, 2>;
    using Summaries = Outputs<>;

    /// One over a group's size.
    float share;
    bool is_centred;

    WAVETILE_DEVICE State gather(const auto& batch, const Known& known) const {
        State state = nothing();
        batch.for_each(
            [&](float x, float dy, float scale) { state.add(dy * scale, x - known[mean]); });
        return state;
    }
    WAVETILE_DEVICE StandardiserGradient rewriter(State state, const Known& known) const {
        const float inverse = known[inverse_deviation];
        return {known[mean], inverse, is_centred ? state.plain * share : 0,
                state.weighted * share * inverse * inverse};
    }
};

/// What the passes that find the gradients of the scale and of the bias share. They reduce the axes
/// that the norm keeps.
template <class Parameter>
struct ParameterGradients : GathersGradientSums {
    using Late = Inputs<>;
    using Written = Outputs<>;
    using Known = Array<float, 0>;
    using Summaries = Outputs<Parameter, Parameter>;

    WAVETILE_DEVICE Array<float, 2> summarise(State state, const Known& /*known*/) const {
        return {state.weighted, state.plain};
    }
};

/// It holds the input, the output's gradient, the mean and the inverse deviation.
template <class T, class Parameter>
struct LayerNormParameterPass : ParameterGradients<Parameter> {
    using Held = Inputs<T, T, float, float>;

    WAVETILE_DEVICE auto gather(const auto& batch, const auto& /*known*/) const {
        auto state = this->nothing();
        batch.for_each([&](float x, float dy, float mean, float inverse_deviation) {
            state.add(dy, (x - mean) * inverse_deviation);
        });
        return state;
    }
};

/// It holds the two sums that each block of the row gradient kernel left.
template <class Parameter>
struct ParameterSumsPass : ParameterGradients<Parameter> {
    using Held = Inputs<float, float>;

    WAVETILE_DEVICE auto gather(const auto& batch, const auto& /*known*/) const {
        auto state = this->nothing();
        batch.for_each(
            [&](float weighted, float plain) { state = this->merge(state, {plain, weighted}); });
        return state;
    }
};

}  // namespace wavetile::detail
