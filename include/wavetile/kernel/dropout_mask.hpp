// Dropout as an elementwise function. An element's fate follows from its index, so no mask is kept.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::detail {

struct DropoutMask {
    Array<Word, 6> keys;
    /// An element is dropped if its 31 random bits are less than this.
    Word threshold;
    float gain;

    WAVETILE_DEVICE float operator()(float x, Long index) const {
        auto left = static_cast<Word>(index);
        auto right = static_cast<Word>(index >> 32);
        // Philox's round, which is two instructions.
        WAVETILE_UNROLL
        for (int round = 0; round < keys.size(); ++round) {
            const UnsignedLong product = UnsignedLong{left} * 0xD256D193U;
            left = static_cast<Word>(product >> 32) ^ keys[round] ^ right;
            right = static_cast<Word>(product);
        }
        return left >> 1 < threshold ? 0 : x * gain;
    }
};

}  // namespace wavetile::detail
