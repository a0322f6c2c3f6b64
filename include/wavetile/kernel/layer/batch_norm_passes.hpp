// Batch normalisation, as passes of the group kernel. A group has one scale and one bias.
#pragma once

#include "wavetile/kernel/layer/layer_jobs.hpp"
#include "wavetile/kernel/layer/statistics.hpp"

namespace wavetile::detail {

template <class T>
struct BatchNormPass : GathersMoments {
    static constexpr bool folds = true;
    using Held = Inputs<T>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    enum { scale, bias, old_mean, old_variance };
    using Known = Array<float, 4>;
    /// The mean, the inverse deviation, and the running mean and variance.
    using Summaries = Outputs<float, float, float, float>;

    float epsilon;
    float momentum;

    WAVETILE_DEVICE Array<float, 4> summarise(State state, const Known& known) const {
        const float unbiased = state.squares * arch::reciprocal(max(state.count - 1, 1.0F));
        return {state.mean, inverse_deviation(state), blend(known[old_mean], state.mean),
                blend(known[old_variance], unbiased)};
    }
    WAVETILE_DEVICE Standardiser rewriter(State state, const Known& known) const {
        return {state.mean, known[scale] * inverse_deviation(state), known[bias]};
    }

private:
    WAVETILE_DEVICE float inverse_deviation(State state) const {
        return arch::reciprocal_root(state.variance() + epsilon);
    }
    /// A momentum of 1 starts an average, whose memory may hold anything until then.
    WAVETILE_DEVICE float blend(float old, float fresh) const {
        return momentum == 1 ? fresh : (1 - momentum) * old + momentum * fresh;
    }
};

/// Callers give a group's spread as its variance or as its inverse deviation.
struct GivenSpread {
    float epsilon;
    bool is_variance;

    WAVETILE_DEVICE float inverse_deviation(float spread) const {
        return is_variance ? arch::reciprocal_root(spread + epsilon) : spread;
    }
};

/// It gathers nothing. It is a pass so that a group's four numbers are loaded once, not once for
/// each element.
template <class T>
struct FrozenBatchNormPass {
    static constexpr bool folds = true;
    using Held = Inputs<T>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    enum { scale, bias, mean, spread };
    using Known = Array<float, 4>;
    using Summaries = Outputs<>;
    struct State {};

    GivenSpread given;

    WAVETILE_DEVICE Standardiser rewriter(State /*state*/, const Known& known) const {
        return {known[mean], known[scale] * given.inverse_deviation(known[spread]), known[bias]};
    }
};

/// It holds the input and the output's gradient.
template <class T>
struct BatchNormGradientPass : GathersGradientSums {
    static constexpr bool folds = true;
    using Held = Inputs<T, T>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    enum { scale, mean, spread };
    using Known = Array<float, 3>;
    /// The gradients of the scale and of the bias.
    using Summaries = Outputs<float, float>;

    GivenSpread given;
    /// One over a group's size, or 0 if the statistics do not depend on the input.
    float share;

    WAVETILE_DEVICE State gather(const auto& batch, const Known& known) const {
        State state = nothing();
        batch.for_each([&](float x, float dy) { state.add(dy, x - known[mean]); });
        return state;
    }
    WAVETILE_DEVICE Array<float, 2> summarise(State state, const Known& known) const {
        return {state.weighted * given.inverse_deviation(known[spread]), state.plain};
    }
    WAVETILE_DEVICE StandardiserGradient rewriter(State state, const Known& known) const {
        const float inverse = given.inverse_deviation(known[spread]);
        if (share == 0) state = nothing();
        return {known[mean], known[scale] * inverse, state.plain * share,
                state.weighted * share * inverse * inverse};
    }
};

}  // namespace wavetile::detail
