// Seeded choices for property tests. They are the same under every standard library.
#pragma once

#include <initializer_list>
#include <random>

#include "wavetile/core/traits.hpp"

namespace wavetile::test {

class Random {
public:
    explicit Random(UnsignedLong seed) : engine_(seed) {}

    /// Both ends included.
    Long between(Long low, Long high) {
        return low + static_cast<Long>(engine_() % static_cast<UnsignedLong>(high - low + 1));
    }
    bool one_in(Long chances) { return between(1, chances) == 1; }

    template <class T>
    T among(std::initializer_list<T> choices) {
        return choices.begin()[between(0, static_cast<Long>(choices.size()) - 1)];
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace wavetile::test
