// Pooling and local response normalisation, as functions of the window kernel.
#pragma once

#include "wavetile/arch/fast_math.hpp"
#include "wavetile/core/tuple.hpp"
#include "wavetile/kernel/layer/window_tap.hpp"

namespace wavetile::detail {

/// The first of equal elements wins, and so does the first NaN.
template <class T, class Index, bool minds_nans = true>
struct LargestOfWindow {
    /// It gives the same for windows with no NaN, with one comparison in place of two.
    using ForNumbers = LargestOfWindow<T, Index, false>;
    static constexpr bool is_gradient = false;
    using Channel = Inputs<T>;
    using Tapped = Inputs<T>;
    using Own = Inputs<>;
    using Written = Outputs<T, Index>;
    struct State {
        float largest;
        int winner;
    };

    WAVETILE_DEVICE State start(int first_tap) const {
        return {-bit_cast<float>(float_infinity), first_tap};
    }
    WAVETILE_DEVICE State add(State state, const WindowTap& tap, float x) const {
        const bool wins = minds_nans ? !(x <= state.largest) && state.largest == state.largest
                                     : x > state.largest;
        return {wins ? x : state.largest, wins ? tap.number : state.winner};
    }
    WAVETILE_DEVICE Tuple<float, int> finish(State state, int /*taps*/) const {
        // A winner fits its type. Saying so spares narrowing its test for overflow.
        return wavetile::make_tuple(state.largest,
                                    sizeof(Index) == 1 ? state.winner & 127 : state.winner);
    }
};

/// What the functions that add up their taps share.
template <class T, bool gradient>
struct WindowSum {
    static constexpr bool is_gradient = gradient;
    using Channel = Inputs<T>;
    using Tapped = Inputs<T>;
    using Own = Inputs<>;
    using Written = Outputs<T>;

    WAVETILE_DEVICE float start(int /*first_tap*/) const { return 0; }
    WAVETILE_DEVICE float finish(float sum, int /*taps*/) const { return sum; }
};

template <class T, class Index>
struct LargestOfWindowGradient : WindowSum<T, true> {
    using Tapped = Inputs<T, Index>;

    WAVETILE_DEVICE float add(float sum, const WindowTap& tap, float dy, int winner) const {
        return winner == tap.number ? sum + dy : sum;
    }
};

struct AverageWeight {
    /// An average's divisor, or 0 if padding does not count, so that each window has its own.
    int taps;

    WAVETILE_DEVICE float of(int real_elements) const {
        return arch::reciprocal(static_cast<float>(taps != 0 ? taps : real_elements));
    }
};

template <class T>
struct AverageOfWindow : WindowSum<T, false> {
    AverageWeight weight;

    WAVETILE_DEVICE float add(float sum, const WindowTap& /*tap*/, float x) const {
        return sum + x;
    }
    WAVETILE_DEVICE float finish(float sum, int taps) const { return sum * weight.of(taps); }
};

template <class T>
struct AverageOfWindowGradient : WindowSum<T, true> {
    AverageWeight weight;

    WAVETILE_DEVICE float add(float sum, const WindowTap& tap, float dy) const {
        return sum + dy * weight.of(tap.real_elements);
    }
};

struct ResponseSettings {
    /// `alpha` over the window's size.
    float weight;
    float beta;
    float k;

    WAVETILE_DEVICE float damping(float scale) const {
        return arch::power_of_two(-beta * arch::binary_logarithm(scale));
    }
};

template <class T>
struct LocalResponse : WindowSum<T, false> {
    using Own = Inputs<T>;
    using Written = Outputs<T, float>;
    ResponseSettings settings;

    WAVETILE_DEVICE float add(float sum, const WindowTap& /*tap*/, float x) const {
        return sum + x * x;
    }
    WAVETILE_DEVICE Array<float, 2> finish(float squares, int /*taps*/, float x) const {
        const float scale = settings.k + settings.weight * squares;
        return {x * settings.damping(scale), scale};
    }
};

template <class T>
struct LocalResponseGradient : WindowSum<T, true> {
    using Tapped = Inputs<T, T, float>;
    using Own = Inputs<T, T, float>;
    ResponseSettings settings;

    WAVETILE_DEVICE float add(float sum, const WindowTap& /*tap*/, float y, float dy,
                              float scale) const {
        return sum + dy * y * arch::reciprocal(scale);
    }
    WAVETILE_DEVICE float finish(float sum, int /*taps*/, float x, float dy, float scale) const {
        return dy * settings.damping(scale) - 2 * settings.weight * settings.beta * x * sum;
    }
};

}  // namespace wavetile::detail
