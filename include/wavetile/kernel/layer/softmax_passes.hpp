// Softmax and its logarithm, as passes of the group kernel.
#pragma once

#include "wavetile/arch/fast_math.hpp"
#include "wavetile/kernel/layer/group_jobs.hpp"

namespace wavetile::detail {

/// A whole word: clang copies the padding after a `bool` through scratch memory.
enum class SoftmaxForm { plain, logarithmic };

/// Where runs go across groups, floats are faster in `GroupKernel`.
template <class T>
WAVETILE_HOST_DEVICE constexpr ResidentLanes softmax_lanes(int across) {
    return {.along = 1024, .across = sizeof(T) < sizeof(float) ? across : 0};
}

template <class T>
struct SoftmaxPass {
    static constexpr ResidentLanes resident_lanes = softmax_lanes<T>(768);
    using Held = Inputs<T>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    using Known = Array<float, 0>;
    using Summaries = Outputs<>;
    struct State {
        float largest;
        /// Of `exp(x - largest)`.
        float sum;
    };
    struct Rewriter {
        SoftmaxForm form;
        float largest;
        /// The logarithm of the sum, or its reciprocal.
        float correction;

        WAVETILE_DEVICE float operator()(float x) const {
            return form == SoftmaxForm::logarithmic ? x - largest - correction
                                                    : arch::exponential(x - largest) * correction;
        }
    };

    SoftmaxForm form;

    /// The least finite number, since a masked element, at minus infinity, less itself is NaN.
    WAVETILE_DEVICE State nothing() const { return {-bit_cast<float>(float_infinity - 1), 0}; }

    WAVETILE_DEVICE State gather(const auto& batch, const Known& /*known*/) const {
        State state = nothing();
        // This passes over a NaN, which still reaches the sum.
        batch.for_each([&](float x) { state.largest = arch::larger_number(state.largest, x); });
        batch.for_each([&](float x) { state.sum += arch::exponential(x - state.largest); });
        return state;
    }

    WAVETILE_DEVICE State merge(State a, State b) const {
        const float shrinking = arch::exponential(-abs(a.largest - b.largest));
        return {max(a.largest, b.largest),
                a.largest < b.largest ? a.sum * shrinking + b.sum : b.sum * shrinking + a.sum};
    }

    WAVETILE_DEVICE Rewriter rewriter(State state, const Known& /*known*/) const {
        return {form, state.largest,
                form == SoftmaxForm::logarithmic ? arch::logarithm(state.sum)
                                                 : arch::reciprocal(state.sum)};
    }
};

/// It holds the forward output and its gradient.
template <class T>
struct SoftmaxGradientPass {
    static constexpr ResidentLanes resident_lanes = softmax_lanes<T>(1024);
    using Held = Inputs<T, T>;
    using Late = Inputs<>;
    using Written = Outputs<T>;
    using Known = Array<float, 0>;
    using Summaries = Outputs<>;
    using State = float;
    struct Rewriter {
        SoftmaxForm form;
        float sum;

        WAVETILE_DEVICE float operator()(float y, float dy) const {
            return form == SoftmaxForm::logarithmic ? dy - arch::exponential(y) * sum
                                                    : y * (dy - sum);
        }
    };

    SoftmaxForm form;

    WAVETILE_DEVICE float nothing() const { return 0; }
    WAVETILE_DEVICE float gather(const auto& batch, const Known& /*known*/) const {
        float sum = 0;
        batch.for_each(
            [&](float y, float dy) { sum += dy * (form == SoftmaxForm::logarithmic ? 1 : y); });
        return sum;
    }
    WAVETILE_DEVICE float merge(float a, float b) const { return a + b; }
    WAVETILE_DEVICE Rewriter rewriter(float sum, const Known& /*known*/) const {
        return {form, sum};
    }
};

}  // namespace wavetile::detail
