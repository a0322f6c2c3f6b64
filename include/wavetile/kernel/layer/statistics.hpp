// What the norms gather from a group, forward and backward.
#pragma once

#include "wavetile/arch/fast_math.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::detail {

/// Only differences between elements are ever squared, so a mean that is far larger than the
/// spread costs no more than its own rounding.
struct GathersMoments {
    struct State {
        float count;
        float mean;
        /// Of the distances from the mean.
        float squares;

        WAVETILE_DEVICE float variance() const {
            return squares * arch::reciprocal(max(count, 1.0F));
        }
    };

    WAVETILE_DEVICE State nothing() const { return {0, 0, 0}; }

    /// One sweep, about the batch's first element. That is near enough to the mean of so few.
    WAVETILE_DEVICE State gather(const auto& batch, const auto& /*known*/) const {
        bool is_first = true;
        float origin = 0;
        float sum = 0;
        float squares = 0;
        batch.for_each([&](float x) {
            if (is_first) origin = x;
            is_first = false;
            sum += x - origin;
            squares += (x - origin) * (x - origin);
        });
        const auto count = static_cast<float>(batch.size());
        const float shift = sum * arch::reciprocal(count);
        return {count, origin + shift, max(squares - sum * shift, 0.0F)};
    }

    /// Chan, Golub and LeVeque's update.
    WAVETILE_DEVICE State merge(State a, State b) const {
        const float count = a.count + b.count;
        const float share = a.count == 0 ? 1 : b.count * arch::reciprocal(count);
        const float distance = b.mean - a.mean;
        return {count, a.mean + distance * share,
                a.squares + b.squares + distance * (a.count * share) * distance};
    }
};

struct GathersGradientSums {
    struct State {
        float plain;
        /// Each gradient times its element's distance from the mean.
        float weighted;
        /// Two states merge to the same bits in either order.
        static constexpr bool commutes = true;

        WAVETILE_DEVICE void add(float gradient, float distance) {
            plain += gradient;
            weighted += gradient * distance;
        }
    };

    WAVETILE_DEVICE State nothing() const { return {0, 0}; }
    WAVETILE_DEVICE State merge(State a, State b) const {
        return {a.plain + b.plain, a.weighted + b.weighted};
    }
};

/// `(x - mean) * gain + bias`. Folding the mean into the bias would cancel.
struct Standardiser {
    float mean;
    float gain;
    float bias;

    WAVETILE_DEVICE float operator()(float x) const { return (x - mean) * gain + bias; }
    WAVETILE_DEVICE float operator()(float x, float own_scale, float own_bias) const {
        return (x - mean) * gain * own_scale + own_bias;
    }
};

/// The gradient of that, less what flows back through the mean and the variance.
struct StandardiserGradient {
    float mean;
    float gain;
    float through_mean;
    float through_variance;

    WAVETILE_DEVICE float operator()(float x, float dy, float own_scale = 1) const {
        return gain * (dy * own_scale - through_mean - (x - mean) * through_variance);
    }
};

}  // namespace wavetile::detail
