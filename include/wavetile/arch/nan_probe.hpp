// Finding out cheaply that many elements have no NaN.
#pragma once

#include "wavetile/arch/pairs.hpp"

namespace wavetile::detail::arch {

/// Adds the elements up, since one NaN makes the sum NaN, and adding leaves the units that compare
/// free. Infinities of both signs give a false alarm.
template <OneOf<f16, bf16, f32> T>
class NanProbe {
public:
    template <int count>
    WAVETILE_DEVICE void add(const Vector<T, count>& vector) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
        WAVETILE_UNROLL
        for (int i = 0; i < vector.word_count; ++i) {
            if constexpr (OneOf<T, f16>) {
                asm("add.f16x2 %0, %0, %1;" : "+r"(pair_) : "r"(vector.words[i]));
            } else if constexpr (OneOf<T, bf16>) {
                asm("add.bf16x2 %0, %0, %1;" : "+r"(pair_) : "r"(vector.words[i]));
            } else {
                sum_ += vector.get(i);
            }
        }
#else
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) sum_ += widen(vector.get(i));
#endif
    }

    WAVETILE_DEVICE bool may_have_met_one() const {
        if constexpr (!OneOf<T, f32>) {
            if (halves_not_nan<T>(pair_) != ~Word{0}) return true;
        }
        return sum_ != sum_;
    }

private:
    /// Where the chip adds 16-bit floats in pairs.
    Word pair_ = 0;
    float sum_ = 0;
};

}  // namespace wavetile::detail::arch
