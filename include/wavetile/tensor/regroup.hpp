// `merge` and `permute`: the transforms that rearrange all of a descriptor's dimensions at once.
#pragma once

#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/tensor/descriptor.hpp"

namespace wavetile {

namespace detail {

template <int... dimensions>
struct Dims {
    static_assert(sizeof...(dimensions) > 0, "a merged dimension needs at least one part");
};

template <int... dimensions>
WAVETILE_HOST_DEVICE constexpr Long digit_sum(Dims<dimensions...>) {
    return (... + (Long{1} << (4 * dimensions)));
}

/// Counts each dimension's uses in a hexadecimal digit of its own.
template <int rank, class... Groups>
WAVETILE_HOST_DEVICE constexpr bool uses_each_dimension_once() {
    return (... + digit_sum(Groups{})) == ((Long{1} << (4 * rank)) - 1) / 15;
}

/// `Below`, with one dimension for each of `Groups`.
template <class Below, class... Groups>
struct Regrouped {
    static_assert(uses_each_dimension_once<Below::rank, Groups...>(),
                  "merge and permute must name each of the descriptor's dimensions exactly once");
    static constexpr int rank = sizeof...(Groups);
    Below below;
    /// For each of `Below`'s dimensions. `locate` needs none for the outermost of a group.
    Array<FastDivisor, Below::rank> divisors;

    WAVETILE_HOST_DEVICE static constexpr Regrouped of(const Below& below) {
        Regrouped result{below, {}};
        (result.prepare(Groups{}), ...);
        return result;
    }

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        return product(get<dimension>(Tuple<Groups...>{}));
    }

    template <class Offset, class Index>
    WAVETILE_HOST_DEVICE constexpr Location<Offset> locate(const Array<Index, rank>& index) const {
        Array<Index, Below::rank> below_index{};
        int group = 0;
        (split(Groups{}, index[group++], below_index), ...);
        return below.template locate<Offset>(below_index);
    }

private:
    template <int... dimensions>
    WAVETILE_HOST_DEVICE constexpr auto product(Dims<dimensions...>) const {
        return (... * below.template length<dimensions>());
    }

    template <int outermost, int... inner>
    WAVETILE_HOST_DEVICE constexpr void prepare(Dims<outermost, inner...>) {
        // The divisors serve only `int` indices, which no length outside these limits can have.
        ((divisors[inner] = FastDivisor::of(
              static_cast<int>(min(max<Long>(below.template length<inner>(), 1), int_max)))),
         ...);
    }

    template <class Index, int outermost, int... inner>
    WAVETILE_HOST_DEVICE constexpr void split(Dims<outermost, inner...>, Index merged,
                                              Array<Index, Below::rank>& digits) const {
        if constexpr (sizeof...(inner) > 0) merged = carry<inner...>(merged, digits);
        digits[outermost] = merged;
    }

    /// Stores these dimensions' digits, and returns what is carried to the next one out.
    template <int dimension, int... inner, class Index>
    WAVETILE_HOST_DEVICE constexpr Index carry(Index merged,
                                               Array<Index, Below::rank>& digits) const {
        if constexpr (sizeof...(inner) > 0) merged = carry<inner...>(merged, digits);
        auto length = below.template length<dimension>();
        if constexpr (OneOf<Index, int> && !is_constant<decltype(length)>) {
            digits[dimension] = divisors[dimension].split_off(merged);
            return merged;
        } else {
            digits[dimension] = merged % static_cast<Index>(length);
            return merged / static_cast<Index>(length);
        }
    }
};

template <class... Groups>
struct ApplyRegroup {
    template <class Below>
    WAVETILE_HOST_DEVICE constexpr auto apply(const Below& below) const {
        return Regrouped<Below, Groups...>::of(below);
    }
};

}  // namespace detail

/// A group of dimensions for `merge`, the last one fastest.
template <int... dimensions>
inline constexpr detail::Dims<dimensions...> dims{};

/// `merge(dims<0, 1>, dims<2>)`: each group becomes one dimension. Every dimension must be in
/// exactly one group.
template <class... Groups>
WAVETILE_HOST_DEVICE constexpr auto merge(Groups...) {
    return detail::ApplyRegroup<Groups...>{};
}

/// `permute<1, 0>()`: the old dimensions, in their new order.
template <int... order>
WAVETILE_HOST_DEVICE constexpr auto permute() {
    return detail::ApplyRegroup<detail::Dims<order>...>{};
}

}  // namespace wavetile
