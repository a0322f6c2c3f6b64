// Pooling for what the window kernels do not take, as functions of the elementwise kernel. Their
// inputs are `ElementOffset`s: of the plane in the source, and then the pixel's three coordinates.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/core/tuple.hpp"
#include "wavetile/kernel/layer/resample_geometry.hpp"

namespace wavetile::detail {

template <class T>
WAVETILE_DEVICE SumOf<T> element_of(const void* data, Long offset) {
    return arch::widen(
        arch::load<arch::Space::global, 1>(static_cast<const T*>(data) + offset).get(0));
}

/// How many of an output's taps fall on the positions from `first` to `last`.
WAVETILE_DEVICE int taps_between(const ResampleAxis& axis, int output, int first, int last) {
    const int start = output * axis.stride - axis.pad_before;
    return max(min(start + axis.window - 1, last) - max(start, first) + 1, 0);
}

template <class T>
struct Resample {
    using Padding = ResampleGeometry::Padding;
    ResampleGeometry geometry;

    /// The result, and the winner's place in its window. Ties go as in `LargestOfWindow`.
    WAVETILE_DEVICE Tuple<float, int> operator()(Long plane, Long depth, Long row,
                                                 Long column) const {
        const Array<Long, 3> pixel{depth, row, column};
        const int taps =
            geometry.axes[0].window * geometry.axes[1].window * geometry.axes[2].window;
        float sum = 0;
        float largest = -bit_cast<float>(float_infinity);
        int winner = -1;
        int counted = 0;
        WAVETILE_NO_UNROLL
        for (int tap = 0; tap < taps; ++tap) {
            Long offset = plane;
            bool is_real = true;
            int rest = tap;
            WAVETILE_UNROLL
            for (int i = 2; i >= 0; --i) {
                const ResampleAxis& axis = geometry.axes[i];
                const int position =
                    static_cast<int>(pixel[i]) * axis.stride - axis.pad_before + rest % axis.window;
                rest /= axis.window;
                is_real &= is_within(position, axis.input);
                offset += min(max(position, 0), axis.input - 1) * axis.source_stride;
            }
            if (!is_real && geometry.padding == Padding::nothing) continue;
            const bool is_read = is_real || geometry.padding == Padding::edge;
            const float x = is_read ? element_of<T>(geometry.source, offset) : 0;
            if (winner < 0 || (!(x <= largest) && largest == largest)) {
                largest = x;
                winner = tap;
            }
            sum += x;
            ++counted;
        }
        const bool is_largest = geometry.combination == ResampleGeometry::Combination::largest;
        return wavetile::make_tuple(is_largest ? largest : sum / max(counted, 1), max(winner, 0));
    }
};

template <class T, class Index>
struct ResampleGradient {
    using Combination = ResampleGeometry::Combination;
    ResampleGeometry geometry;

    WAVETILE_DEVICE float operator()(Long plane, Long depth, Long row, Long column) const {
        const Array<Reach, 3> reach{reach_of(geometry.axes[0], static_cast<int>(depth)),
                                    reach_of(geometry.axes[1], static_cast<int>(row)),
                                    reach_of(geometry.axes[2], static_cast<int>(column))};
        float sum = 0;
        WAVETILE_NO_UNROLL
        for (int turn = 0; turn < reach[0].outputs * reach[1].outputs * reach[2].outputs; ++turn) {
            Array<int, 3> output{};
            Long offset = plane;
            int rest = turn;
            WAVETILE_UNROLL
            for (int i = 2; i >= 0; --i) {
                output[i] = reach[i].first_output + rest % reach[i].outputs;
                rest /= reach[i].outputs;
                offset += output[i] * geometry.axes[i].source_stride;
            }
            const float weight = weight_of(output, offset, reach);
            if (weight != 0) sum += weight * element_of<T>(geometry.source, offset);
        }
        return sum;
    }

private:
    /// The padded positions that hold one input element, and the outputs whose windows meet them.
    struct Reach {
        int first;
        int last;
        int first_output;
        int outputs;
    };

    WAVETILE_DEVICE Reach reach_of(const ResampleAxis& axis, int position) const {
        const bool repeats = geometry.padding == ResampleGeometry::Padding::edge;
        const int first = repeats && position == 0 ? -axis.pad_before : position;
        const int last =
            repeats && position == axis.input - 1 ? position + axis.pad_after : position;
        const int first_output =
            ceil_div(max(first + axis.pad_before - axis.window + 1, 0), axis.stride);
        const int last_output = min((last + axis.pad_before) / axis.stride, axis.output - 1);
        return {first, last, first_output, max(last_output - first_output + 1, 0)};
    }

    WAVETILE_DEVICE float weight_of(const Array<int, 3>& output, Long offset,
                                    const Array<Reach, 3>& reach) const {
        const bool is_largest = geometry.combination == Combination::largest;
        int winner = is_largest ? element_of<Index>(geometry.winners, offset) : 0;
        int own = 1;
        int all = 1;
        WAVETILE_UNROLL
        for (int i = 2; i >= 0; --i) {
            const ResampleAxis& axis = geometry.axes[i];
            if (is_largest) {
                const int position =
                    output[i] * axis.stride - axis.pad_before + winner % axis.window;
                winner /= axis.window;
                if (position < reach[i].first || position > reach[i].last) own = 0;
            } else {
                own *= taps_between(axis, output[i], reach[i].first, reach[i].last);
                all *= geometry.combination == Combination::mean
                           ? axis.window
                           : taps_between(axis, output[i], 0, axis.input - 1);
            }
        }
        return static_cast<float>(own) / max(all, 1);
    }
};

}  // namespace wavetile::detail
