// A window function's states for a run of channels.
#pragma once

#include "wavetile/arch/pairs.hpp"
#include "wavetile/arch/pick_elements.hpp"
#include "wavetile/kernel/layer/element_runs.hpp"
#include "wavetile/kernel/layer/window_functions.hpp"

namespace wavetile::detail {

template <class Function>
using TappedRuns = ElementRuns<window_channels<Function>, typename Function::Tapped>;

template <class Function>
class RunStates {
    using State = decltype(Function{}.start(0));

public:
    /// `add` takes a run in so many parts.
    static constexpr int parts = window_channels<Function>;

    WAVETILE_DEVICE void start(const Function& function, int first_tap) {
        states_ = decltype(states_)::filled(function.start(first_tap));
    }
    WAVETILE_DEVICE void add(const Function& function, const WindowTap& tap,
                             const TappedRuns<Function>& runs, int part) {
        states_[part] = runs.call(
            [&](auto... tapped) { return function.add(states_[part], tap, tapped...); }, part);
    }
    WAVETILE_DEVICE State operator[](int channel) const { return states_[channel]; }

private:
    Array<State, parts> states_;
};

inline constexpr Word both_halves = 0x00010001;

/// Two channels at a time. One at a time, the comparisons take longer than the elements take to
/// move.
template <OneOf<f16, bf16> T, class Index, bool minds_nans>
class RunStates<LargestOfWindow<T, Index, minds_nans>> {
    using Function = LargestOfWindow<T, Index, minds_nans>;

public:
    static constexpr int parts = window_channels<Function> / 2;
    using Pairs = Array<Word, parts>;

    WAVETILE_DEVICE void start(const Function& function, int first_tap) {
        const float least = function.start(first_tap).largest;
        largest_ = Pairs::filled(arch::narrow_pair<T>(least, least));
        winners_ = Pairs::filled(first_tap * both_halves);
    }
    WAVETILE_DEVICE void add(const Function& /*function*/, const WindowTap& tap,
                             const TappedRuns<Function>& runs, int part) {
        const Word pair = runs.first.vector.words[part];
        Word wins = arch::halves_not_at_most<T>(pair, largest_[part]);
        if constexpr (minds_nans) wins &= arch::halves_not_nan<T>(largest_[part]);
        largest_[part] = (pair & wins) | (largest_[part] & ~wins);
        winners_[part] = (tap.number * both_halves & wins) | (winners_[part] & ~wins);
    }
    WAVETILE_DEVICE typename Function::State operator[](int channel) const {
        // A cell has at most nine taps. Saying so spares narrowing its test for overflow.
        return {arch::widen_half<T>(largest_[channel / 2], channel % 2),
                static_cast<int>(winners_[channel / 2] >> channel % 2 * 16 & 15)};
    }

private:
    Pairs largest_;
    Pairs winners_;
};

/// Its gradient tests two winners at a time.
template <class T>
class RunStates<LargestOfWindowGradient<T, i8>> {
    using Function = LargestOfWindowGradient<T, i8>;

public:
    static constexpr int parts = window_channels<Function> / 2;

    WAVETILE_DEVICE void start(const Function& /*function*/, int /*first_tap*/) { sums_ = {}; }
    WAVETILE_DEVICE void add(const Function& /*function*/, const WindowTap& tap,
                             const TappedRuns<Function>& runs, int part) {
        const Word winners = arch::permute_bytes(runs.rest.first.vector.words[part / 2], 0,
                                                 part % 2 == 0 ? 0x04010400 : 0x04030402);
        const auto has_won = arch::equal_halves(winners, tap.number * both_halves);
        WAVETILE_UNROLL
        for (int half = 0; half < 2; ++half) {
            float& sum = sums_[2 * part + half];
            const float added = sum + runs.first[2 * part + half];
            sum = has_won[half] ? added : sum;
        }
    }
    WAVETILE_DEVICE float operator[](int channel) const { return sums_[channel]; }

private:
    Array<float, 2 * parts> sums_;
};

}  // namespace wavetile::detail
