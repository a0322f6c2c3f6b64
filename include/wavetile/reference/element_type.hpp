// An element type as a value, so that references and drivers need not be templates.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "wavetile/core/array.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"

namespace wavetile::reference {

namespace detail {

/// A sum of products, and the sum of their absolute values.
struct Sums {
    double sum = 0;
    double magnitude = 0;
};

/// Equally spaced pairs of factors. Offsets and steps are in elements.
struct Run {
    Long count = 1;
    Long first_step = 0;
    Long second_step = 0;
};

}  // namespace detail

struct ElementType {
    NumberFacts facts;
    /// Of the type in which a kernel adds up products of this one.
    NumberFacts sum_facts;
    /// Bits after the binary point in memory. Only tf32 stores more than it multiplies.
    int stored_mantissa_bits;
    /// 0 for integers.
    double smallest_normal;

    double (*load)(const void* data, Long offset);
    /// Rounds to nearest, ties to even. Integers and 8-bit floats saturate.
    void (*store)(void* data, Long offset, double value);
    /// Adds one run of products to `sums`.
    void (*accumulate)(const void* first, const void* second, const detail::Run& run,
                       detail::Sums& sums);

    bool is_integer() const { return facts.mantissa_bits == 0; }

    /// What `value` becomes when it is stored.
    double rounded(double value) const {
        alignas(double) Array<Byte, sizeof(double)> element{};
        store(element.begin(), 0, value);
        return load(element.begin(), 0);
    }
};

namespace detail {

template <class T>
double load(const void* data, Long offset) {
    return static_cast<const T*>(data)[offset];
}

template <class T>
void store(void* data, Long offset, double value) {
    T& element = static_cast<T*>(data)[offset];
    if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        const double nearest = std::isnan(value) ? 0 : std::nearbyint(value);
        element = static_cast<T>(min<double>(max<double>(nearest, Limits::min()), Limits::max()));
    } else if constexpr (std::is_floating_point_v<T>) {
        element = static_cast<T>(value);
    } else {
        element = T(static_cast<float>(value));
    }
}

/// A function that widens a `T`. Narrow floats go through a table, which is several times faster.
template <class T>
auto widener() {
    if constexpr (std::is_arithmetic_v<T>) {
        return [](T element) -> double { return element; };
    } else {
        static const std::vector<float> table = [] {
            std::vector<float> values(std::size_t{1} << (8 * sizeof(T)));
            typename T::Bits bits = 0;
            for (float& value : values) value = wavetile::bit_cast<T>(bits++);
            return values;
        }();
        return [values = table.data()](T element) -> double { return values[element.bits]; };
    }
}

template <class T>
void accumulate(const void* first, const void* second, const Run& run, Sums& sums) {
    const auto widen = widener<T>();
    const auto add = [&](Sums& to, Long i) {
        const double product = widen(static_cast<const T*>(first)[i * run.first_step]) *
                               widen(static_cast<const T*>(second)[i * run.second_step]);
        to.sum += product;
        to.magnitude += std::abs(product);
    };
    // Two chains, since one would wait for each addition in turn.
    Sums even;
    Sums odd;
    for (Long i = 1; i < run.count; i += 2) {
        add(even, i - 1);
        add(odd, i);
    }
    if (run.count % 2 != 0) add(even, run.count - 1);
    sums.sum += even.sum + odd.sum;
    sums.magnitude += even.magnitude + odd.magnitude;
}

template <class T>
constexpr double smallest_normal() {
    if constexpr (std::is_integral_v<T>) {
        return 0;
    } else if constexpr (std::is_floating_point_v<T>) {
        return std::numeric_limits<T>::min();
    } else {
        return wavetile::bit_cast<T>(typename T::Bits{1U << T::Format::mantissa_bits});
    }
}

}  // namespace detail

template <Number T>
inline constexpr ElementType element_type{
    .facts = number_facts<T>,
    .sum_facts = number_facts<SumOf<T>>,
    .stored_mantissa_bits = number_facts<StorageOf<T>>.mantissa_bits,
    .smallest_normal = detail::smallest_normal<StorageOf<T>>(),
    .load = detail::load<StorageOf<T>>,
    .store = detail::store<StorageOf<T>>,
    .accumulate = detail::accumulate<StorageOf<T>>};

}  // namespace wavetile::reference
