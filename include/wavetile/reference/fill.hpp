// Test data that depends only on a seed, whatever the number of threads.
#pragma once

#include <cmath>

#include "wavetile/reference/element_type.hpp"
#include "wavetile/reference/parallel.hpp"

namespace wavetile::reference {

namespace detail {

/// SplitMix64's mixing function.
constexpr UnsignedLong scrambled(UnsignedLong bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

/// The `index`th number in [0, 1) of a seed's sequence.
constexpr double random_fraction(UnsignedLong seed, Long index) {
    constexpr UnsignedLong golden_ratio = 0x9E3779B97F4A7C15;
    const UnsignedLong step = static_cast<UnsignedLong>(index) + 1;
    return static_cast<double>(scrambled(scrambled(seed) + step * golden_ratio) >> 11) * 0x1p-53;
}

}  // namespace detail

/// Reals from `low` to `high`.
struct UniformReal {
    double low;
    double high;
    UnsignedLong seed = 0;

    double operator()(Long index) const {
        return low + (high - low) * detail::random_fraction(seed, index);
    }
};

/// Integers from `low` to `high`, both included.
struct UniformInteger {
    int low;
    int high;
    UnsignedLong seed = 0;

    double operator()(Long index) const {
        const double choices = static_cast<double>(high) - low + 1;
        return low + std::floor(choices * detail::random_fraction(seed, index));
    }
};

/// Sets each of `count` elements to `value_at(index)`, which is called from several threads.
WAVETILE_NOINLINE inline void fill(const ElementType& type, void* data, Long count,
                                   const std::function<double(Long)>& value_at) {
    constexpr Long cost = 8;
    detail::Chunks(count, cost).for_each([&](const detail::Chunk& chunk) {
        for (Long i = chunk.begin; i < chunk.end; ++i) type.store(data, i, value_at(i));
    });
}

template <Number T>
void fill(T* data, Long count, const std::function<double(Long)>& value_at) {
    fill(element_type<T>, data, count, value_at);
}

}  // namespace wavetile::reference
