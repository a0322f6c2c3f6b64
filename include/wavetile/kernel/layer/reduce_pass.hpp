// Plain reductions, as a pass of the group kernel.
#pragma once

#include "wavetile/arch/fast_math.hpp"
#include "wavetile/core/reduction.hpp"
#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::detail {

/// The reduction is a value, so that one kernel serves all nine. It is looked at once a batch.
template <class Input, class Output>
struct ReducePass {
    static constexpr bool folds = true;
    using Held = Inputs<Input>;
    using Late = Inputs<>;
    using Written = Outputs<>;
    using Known = Array<float, 0>;
    using Summaries = Outputs<Output>;
    using State = float;

    Reduction reduction;
    /// Elements in a group.
    float count;

    WAVETILE_DEVICE float nothing() const {
        if (multiplies()) return 1;
        const bool has_signs = reduction == Reduction::min || reduction == Reduction::max;
        return has_signs ? -bit_cast<float>(float_infinity) : 0;
    }

    WAVETILE_DEVICE float gather(const auto& batch, const Known& /*known*/) const {
        float state = nothing();
        if (multiplies()) {
            const float zero = reduction == Reduction::product ? 0 : 1;
            batch.for_each([&](float x) { state *= x == 0 ? x + zero : x; });
        } else if (reduction == Reduction::norm2) {
            batch.for_each([&](float x) { state += x * x; });
        } else if (compares()) {
            batch.for_each([&](float x) { state = larger(state, with_sign_changed(x)); });
        } else {
            batch.for_each([&](float x) { state += with_sign_changed(x); });
        }
        return state;
    }

    WAVETILE_DEVICE float merge(float a, float b) const {
        return multiplies() ? a * b : compares() ? larger(a, b) : a + b;
    }

    WAVETILE_DEVICE float summarise(float state, const Known& /*known*/) const {
        if (reduction == Reduction::mean) return state * arch::reciprocal(count);
        if (reduction == Reduction::norm2) return arch::square_root(state);
        return reduction == Reduction::min ? -state : state;
    }

private:
    WAVETILE_DEVICE bool multiplies() const {
        return reduction == Reduction::product || reduction == Reduction::product_of_nonzeros;
    }
    WAVETILE_DEVICE bool compares() const {
        return reduction == Reduction::min || reduction == Reduction::max ||
               reduction == Reduction::absolute_max;
    }
    WAVETILE_DEVICE static float larger(float a, float b) { return b > a || b != b ? b : a; }

    /// The least element is found as the largest of the negated ones.
    WAVETILE_DEVICE float with_sign_changed(float x) const {
        constexpr Word sign = 0x80000000;
        const bool drops = reduction == Reduction::absolute_max || reduction == Reduction::norm1;
        return bit_cast<float>((bit_cast<Word>(x) & (drops ? ~sign : ~Word{0})) ^
                               (reduction == Reduction::min ? sign : 0));
    }
};

}  // namespace wavetile::detail
