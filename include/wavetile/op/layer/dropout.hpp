// Dropout.
#pragma once

#include "wavetile/kernel/layer/dropout_mask.hpp"
#include "wavetile/op/layer/lower_elementwise.hpp"
#include "wavetile/problem/elementwise_problems.hpp"

namespace wavetile {

namespace detail {

inline DropoutMask mask_of(const DropoutProblem& problem) {
    // MurmurHash3's finaliser, so that seeds and steps which differ little give unrelated keys.
    const auto mixed = [](UnsignedLong bits) {
        bits = (bits ^ bits >> 33) * 0xFF51AFD7ED558CCD;
        bits = (bits ^ bits >> 33) * 0xC4CEB9FE1A85EC53;
        return bits ^ bits >> 33;
    };
    DropoutMask mask{};
    UnsignedLong state = mixed(problem.seed + 1) ^ problem.step;
    for (Word& key : mask.keys) {
        state = mixed(state + 1);
        key = static_cast<Word>(state >> 32);
    }
    mask.threshold = static_cast<Word>(problem.probability * 0x1p31);
    mask.gain = problem.probability < 1 ? static_cast<float>(1 / (1 - problem.probability)) : 0;
    return mask;
}

}  // namespace detail

/// It is its own gradient: run the same problem on `{dy, dx}`. `y` may be `x`.
template <LayerNumber T, class Kernels = BuiltIn>
struct Dropout {
    using Tensors = InputAndOutput<T>;

    static Status run(const DropoutProblem& problem, const Tensors& tensors,
                      Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        TensorShape row_major = problem.shape;
        row_major.strides = {};
        return detail::run_elementwise<Kernels, Inputs<T, ElementOffset>, Outputs<T>>(
            detail::mask_of(problem),
            {detail::reading("x", tensors.x, problem.shape),
             detail::reading<ElementOffset>("the index", nullptr, row_major.repacked()),
             detail::writing("y", tensors.y, problem.shape)},
            stream);
    }
};

}  // namespace wavetile
