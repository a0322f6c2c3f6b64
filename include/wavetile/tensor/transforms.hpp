// The transforms that act on one or two adjacent dimensions: `descriptor | pad<1>(1, 1)`.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/tensor/descriptor.hpp"

namespace wavetile {

/// Chunk `c` of row `r` lies where chunk `c ^ (r / rows_per_phase % phases)` would.
struct SwizzlePattern {
    /// Elements that stay together. A power of two, as is `phases`.
    int chunk;
    /// Adjacent rows that are shuffled alike.
    int rows_per_phase = 1;
    /// Different shuffles before the pattern repeats. A row holds a multiple of this many chunks.
    int phases;
};

namespace detail {

/// One dimension becomes several: lower = start + the sum of index times step.
template <class Start, class... Axes>
struct Embed {
    static constexpr int lower_rank = 1;
    static constexpr int upper_rank = sizeof...(Axes);
    Start start;
    Tuple<Axes...> axes;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        return get<dimension>(axes).length;
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr Array<Index, 1> lower(
        const Array<Index, upper_rank>& index) const {
        return {static_cast<Index>(start) + weighted_sum<Index>(index, axes, Iota<upper_rank>{})};
    }
};

/// A dimension gains positions at both ends that have no memory behind them.
template <class Length, class Before, class After>
struct Pad {
    static constexpr int lower_rank = 1;
    static constexpr int upper_rank = 1;
    Length lower_length;
    Before before;
    After after;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        return before + lower_length + after;
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr Array<Index, 1> lower(const Array<Index, 1>& index) const {
        return {index[0] - static_cast<Index>(before)};
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr bool is_valid(const Array<Index, 1>& lower_index) const {
        return is_within(lower_index[0], static_cast<Index>(lower_length));
    }
};

/// Shuffles the chunks of each row, by XOR with the row's phase, so that a column is spread over
/// the banks of LDS.
template <int chunk, int rows_per_phase, int phases, class Rows, class Columns>
struct Swizzle {
    static_assert(is_power_of_two(chunk) && is_power_of_two(phases) && rows_per_phase > 0,
                  "a swizzle's chunk and phases must be powers of two");
    static constexpr int lower_rank = 2;
    static constexpr int upper_rank = 2;
    Tuple<Rows, Columns> lengths;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr auto length() const {
        return get<dimension>(lengths);
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr Array<Index, 2> lower(const Array<Index, 2>& index) const {
        // Unsigned, so that the division is one shift.
        const auto row = static_cast<UnsignedOfSize<sizeof(Index)>>(index[0]);
        return {index[0], index[1] ^ static_cast<Index>(row / rows_per_phase % phases * chunk)};
    }
};

// The steps that `operator|` applies. A pad, a window and a swizzle need lengths from the
// descriptor below them, so they make their transform only then.

template <int dimension, class Mapping>
struct ApplyMapping {
    Mapping mapping;
    template <class Below>
    WAVETILE_HOST_DEVICE constexpr Transformed<Below, dimension, Mapping> apply(
        const Below& below) const {
        return {below, mapping};
    }
};

template <int dimension, Integer Start, class... Axes>
WAVETILE_HOST_DEVICE constexpr auto embed_axes(Start start, const Tuple<Axes...>& axes) {
    using Mapping = Embed<Extent<Start>, Axes...>;
    return ApplyMapping<dimension, Mapping>{{static_cast<Extent<Start>>(start), axes}};
}

template <int dimension, class Before, class After>
struct ApplyPad {
    Before before;
    After after;
    template <class Below>
    WAVETILE_HOST_DEVICE constexpr auto apply(const Below& below) const {
        auto length = below.template length<dimension>();
        using Mapping = Pad<decltype(length), Before, After>;
        return Transformed<Below, dimension, Mapping>{below, {length, before, after}};
    }
};

template <int dimension, class Taps, class Stride, class Dilation>
struct ApplyWindow {
    Taps taps;
    Stride stride;
    Dilation dilation;
    template <class Below>
    WAVETILE_HOST_DEVICE constexpr auto apply(const Below& below) const {
        constexpr Constant<1> one;
        const auto slack = below.template length<dimension>() - (taps - one) * dilation - one;
        const auto positions = axis((slack + stride) / stride, stride);
        return embed_axes<dimension>(Constant<0>{},
                                     wavetile::make_tuple(positions, axis(taps, dilation)))
            .apply(below);
    }
};

template <int dimension, int chunk, int rows_per_phase, int phases>
struct ApplySwizzle {
    template <class Below>
    WAVETILE_HOST_DEVICE constexpr auto apply(const Below& below) const {
        auto rows = below.template length<dimension>();
        auto columns = below.template length<dimension + 1>();
        using Columns = decltype(columns);
        if constexpr (is_constant<Columns>) {
            static_assert(Columns::value % (chunk * phases) == 0,
                          "a swizzled row must hold a multiple of chunk times phases elements");
        }
        using Mapping = Swizzle<chunk, rows_per_phase, phases, decltype(rows), Columns>;
        return Transformed<Below, dimension, Mapping>{below, {wavetile::make_tuple(rows, columns)}};
    }
};

}  // namespace detail

/// Applies a transform of the user's own to the dimensions from `dimension` on.
template <int dimension, Transform Mapping>
WAVETILE_HOST_DEVICE constexpr auto transform(const Mapping& mapping) {
    return detail::ApplyMapping<dimension, Mapping>{mapping};
}

/// Replaces a dimension by `axes`, whose first position is the old dimension's `start`. Steps may
/// be zero or negative. Every position must fall within the old dimension.
template <int dimension, Integer Start, class... Lengths, class... Steps>
WAVETILE_HOST_DEVICE constexpr auto embed(Start start, Axis<Lengths, Steps>... axes) {
    return detail::embed_axes<dimension>(start, wavetile::make_tuple(axes...));
}

/// Keeps `length` positions, `step` apart, from `start` on. A step of -1 reverses.
template <int dimension, Integer Start, Integer Length, Integer Step = Constant<1>>
WAVETILE_HOST_DEVICE constexpr auto slice(Start start, Length length, Step step = {}) {
    return embed<dimension>(start, axis(length, step));
}

/// Splits a dimension into several, the last one fastest.
template <int dimension, Integer... Lengths>
WAVETILE_HOST_DEVICE constexpr auto unmerge(Lengths... lengths) {
    return detail::embed_axes<dimension>(Constant<0>{}, detail::packed_axes(lengths...));
}

/// Adds positions that read as zero.
template <int dimension, Integer Before, Integer After>
WAVETILE_HOST_DEVICE constexpr auto pad(Before before, After after) {
    using detail::Extent;
    return detail::ApplyPad<dimension, Extent<Before>, Extent<After>>{
        static_cast<Extent<Before>>(before), static_cast<Extent<After>>(after)};
}

/// Slides a window along a dimension, which becomes two: the window's position, and the tap within
/// it. The window must fit at least once.
template <int dimension, Integer Taps, Integer Stride = Constant<1>, Integer Dilation = Constant<1>>
WAVETILE_HOST_DEVICE constexpr auto window(Taps taps, Stride stride = {}, Dilation dilation = {}) {
    using detail::Extent;
    return detail::ApplyWindow<dimension, Extent<Taps>, Extent<Stride>, Extent<Dilation>>{
        static_cast<Extent<Taps>>(taps), static_cast<Extent<Stride>>(stride),
        static_cast<Extent<Dilation>>(dilation)};
}

/// Shuffles the chunks of each row, for LDS. The rows are `dimension`, and the columns the next.
template <int dimension, SwizzlePattern pattern>
WAVETILE_HOST_DEVICE constexpr auto swizzle() {
    return detail::ApplySwizzle<dimension, pattern.chunk, pattern.rows_per_phase, pattern.phases>{};
}

}  // namespace wavetile
