// Dropout as an elementwise function. An element's fate follows from its index, so no mask is kept.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::detail {

struct DropoutMask {
    Array<Word, 3> keys;
    /// An element is dropped if its 31 random bits are less than this.
    Word threshold;
    float gain;

    /// Three keyed rounds of shift, exclusive or, and multiplication, with the constants of Chris
    /// Wellons's triple32. Philox's 64-bit products take longer than 16-bit elements take to move.
    WAVETILE_DEVICE float operator()(float x, Long index) const {
        auto bits = static_cast<Word>(index);
        bits = (bits ^ bits >> 17 ^ keys[0]) * 0xED5AD4BBU + static_cast<Word>(index >> 32);
        bits = (bits ^ bits >> 11 ^ keys[1]) * 0xAC4C1B51U;
        bits = (bits ^ bits >> 15 ^ keys[2]) * 0x31848BABU;
        return bits >> 1 < threshold ? 0 : x * gain;
    }
};

}  // namespace wavetile::detail
