// A descriptor says where each index of a tensor lies in memory. It starts as a strided layout, and
// each transform wraps it in another, so the whole chain is in its type.
#pragma once

#include "wavetile/core/array.hpp"
#include "wavetile/core/constant.hpp"
#include "wavetile/core/tuple.hpp"

namespace wavetile {

/// Where one element lies, from the tensor's address.
template <class Offset>
struct Location {
    /// In elements. Meaningless unless `is_valid`.
    Offset offset;
    /// False in padding, where loads give zero and stores are dropped.
    bool is_valid;
};

/// A map from `rank` indices to a `Location`. `length<dimension>()` is a `Constant` where it is
/// known at compile time. `locate<Offset>(index)` computes the offset in `Offset`, and the indices
/// on the way to it in the type of the given ones, which every dimension of the chain must fit.
template <class T>
concept Descriptor = requires(const T& descriptor, Array<int, T::rank> index) {
    descriptor.template length<0>();
    descriptor.template locate<Long>(index);
};

/// A matrix has the dimensions (row, column), or (batch, row, column).
template <class T>
concept MatrixDescriptor = Descriptor<T> && (T::rank == 2 || T::rank == 3);

/// A transform replaces `lower_rank` adjacent dimensions by `upper_rank` new ones: "lower" is
/// nearer to memory. `length<dimension>()` is a new dimension's, and `lower` maps an index of the
/// new ones to the old. One that can leave the tensor also has `is_valid(lower_index)`.
template <class T>
concept Transform = requires(const T& transform, Array<int, T::upper_rank> index) {
    transform.template length<0>();
    Array<int, T::lower_rank>{transform.lower(index)};
};

/// `length` positions, `step` apart. Every descriptor's type mentions it, which is how `<<` finds
/// the printer in this namespace.
template <class Length, class Step>
struct Axis {
    Length length;
    Step step;
};

template <Integer Length, Integer Step>
WAVETILE_HOST_DEVICE constexpr auto axis(Length length, Step step) {
    using detail::Extent;
    return Axis<Extent<Length>, Extent<Step>>{static_cast<Extent<Length>>(length),
                                              static_cast<Extent<Step>>(step)};
}

namespace detail {

template <class Sum, class Index, class Axes, int... dimensions>
WAVETILE_HOST_DEVICE constexpr Sum weighted_sum(const Index& index, const Axes& axes,
                                                Sequence<dimensions...>) {
    return (... +
            (static_cast<Sum>(index[dimensions]) * static_cast<Sum>(get<dimensions>(axes).step)));
}

template <int dimension, int rank, class Lengths>
WAVETILE_HOST_DEVICE constexpr auto product_from(const Lengths& lengths) {
    if constexpr (dimension == rank) {
        return Constant<1>{};
    } else {
        return get<dimension>(lengths) * product_from<dimension + 1, rank>(lengths);
    }
}

/// Axes with no gaps, the last one fastest.
template <class Lengths, int... dimensions>
WAVETILE_HOST_DEVICE constexpr auto packed_axes(const Lengths& lengths, Sequence<dimensions...>) {
    return wavetile::make_tuple(axis(
        get<dimensions>(lengths), product_from<dimensions + 1, sizeof...(dimensions)>(lengths))...);
}

template <Integer... Lengths>
WAVETILE_HOST_DEVICE constexpr auto packed_axes(Lengths... lengths) {
    return packed_axes(wavetile::make_tuple(static_cast<Extent<Lengths>>(lengths)...),
                       Iota<sizeof...(Lengths)>{});
}

/// The start of every chain: the offset is the sum of each index times its axis's step.
template <class... Axes>
struct Strided {
    static constexpr int rank = sizeof...(Axes);
    Tuple<Axes...> axes;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        return get<dimension>(axes).length;
    }

    template <class Offset, class Index>
    WAVETILE_HOST_DEVICE constexpr Location<Offset> locate(const Array<Index, rank>& index) const {
        return {weighted_sum<Offset>(index, axes, Iota<rank>{}), true};
    }
};

/// `Below`, with `Mapping` applied to the dimensions from `first` on.
template <class Below, int first, class Mapping>
struct Transformed {
    static_assert(first >= 0 && first + Mapping::lower_rank <= Below::rank,
                  "the transform names a dimension that the descriptor does not have");
    static constexpr int growth = Mapping::upper_rank - Mapping::lower_rank;
    static constexpr int rank = Below::rank + growth;
    Below below;
    Mapping mapping;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        if constexpr (dimension < first) {
            return below.template length<dimension>();
        } else if constexpr (dimension < first + Mapping::upper_rank) {
            return mapping.template length<dimension - first>();
        } else {
            return below.template length<dimension - growth>();
        }
    }

    template <class Offset, class Index>
    WAVETILE_HOST_DEVICE constexpr Location<Offset> locate(const Array<Index, rank>& index) const {
        Array<Index, Mapping::upper_rank> upper{};
        WAVETILE_UNROLL
        for (int i = 0; i < upper.size(); ++i) upper[i] = index[first + i];
        const Array<Index, Mapping::lower_rank> lower = mapping.lower(upper);
        // The transforms below need never see an index that is out of range.
        if constexpr (requires { mapping.is_valid(lower); }) {
            if (!mapping.is_valid(lower)) return {0, false};
        }

        Array<Index, Below::rank> below_index{};
        WAVETILE_UNROLL
        for (int i = 0; i < Below::rank; ++i) {
            below_index[i] = i < first                  ? index[i]
                             : i < first + lower.size() ? lower[i - first]
                                                        : index[i + growth];
        }
        return below.template locate<Offset>(below_index);
    }
};

template <class... Axes>
WAVETILE_HOST_DEVICE constexpr Strided<Axes...> strided_from(const Tuple<Axes...>& axes) {
    return {axes};
}

/// `descriptor | pad<1>(1, 1)`. `pad`, `window`, `merge` and the rest each return a step, which has
/// `apply(descriptor)`. The steps' types are in this namespace, so callers find the operator here.
template <Descriptor Below, class Step>
    requires requires(const Below& below, const Step& step) { step.apply(below); }
WAVETILE_HOST_DEVICE constexpr auto operator|(const Below& below, const Step& step) {
    return step.apply(below);
}

template <class Described, int... dimensions>
WAVETILE_HOST_DEVICE constexpr Array<Long, Described::rank> lengths_of(const Described& descriptor,
                                                                       Sequence<dimensions...>) {
    return {static_cast<Long>(descriptor.template length<dimensions>())...};
}

}  // namespace detail

/// `strided(axis(rows, pitch), axis(columns, 1))`. A step of 0 broadcasts.
template <class... Lengths, class... Steps>
WAVETILE_HOST_DEVICE constexpr auto strided(Axis<Lengths, Steps>... axes) {
    return detail::strided_from(wavetile::make_tuple(axes...));
}

/// No gaps, and the last dimension is contiguous.
template <Integer... Lengths>
WAVETILE_HOST_DEVICE constexpr auto packed(Lengths... lengths) {
    return detail::strided_from(detail::packed_axes(lengths...));
}

template <Descriptor Described>
WAVETILE_HOST_DEVICE constexpr Array<Long, Described::rank> lengths(const Described& descriptor) {
    return detail::lengths_of(descriptor, detail::Iota<Described::rank>{});
}

/// `locate(descriptor, i, j, k)`, in 64 bits throughout.
template <Descriptor Described, Integer... Indices>
WAVETILE_HOST_DEVICE constexpr Location<Long> locate(const Described& descriptor,
                                                     Indices... index) {
    static_assert(sizeof...(Indices) == Described::rank, "give one index for each dimension");
    return descriptor.template locate<Long>(
        Array<Long, Described::rank>{static_cast<Long>(index)...});
}

}  // namespace wavetile
