// An affine matrix as a kernel reads it: plain data, and the arithmetic from indices to addresses.
#pragma once

#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/tensor/affine_matrix.hpp"

namespace wavetile::detail {

/// An index along one side, as a digit for each axis, innermost first.
template <int axes>
struct Digits {
    Array<int, axes> digits;
    /// False past the side's end, and in the padding of a run.
    bool is_inside;

    /// Arithmetic in `Word` wraps, so differences of offsets come out right even in huge tensors.
    template <class Sum, class Step>
    WAVETILE_HOST_DEVICE constexpr Sum dot(const Array<Step, max_axes>& steps) const {
        Sum sum = 0;
        WAVETILE_UNROLL
        for (int i = 0; i < axes; ++i) {
            sum += static_cast<Sum>(static_cast<Word>(digits[i])) * static_cast<Sum>(steps[i]);
        }
        return sum;
    }
};

/// Splits a side's index into digits. Axes that the view lacks get the digit 0. A "run" is one pass
/// along the innermost axis, such as the channels of one tap of a convolution.
struct SideIndexer {
    int length;
    /// The innermost axis's length. Its divisor is larger if each run is padded to whole tiles.
    int run;
    Array<FastDivisor, max_axes - 1> divisors;

    template <int axes>
    WAVETILE_HOST_DEVICE constexpr Digits<axes> split(int index) const {
        Digits<axes> result{.digits = {}, .is_inside = index < length};
        WAVETILE_UNROLL
        for (int i = 0; i < axes - 1; ++i) result.digits[i] = divisors[i].split_off(index);
        result.digits[axes - 1] = index;
        if constexpr (axes > 1) result.is_inside = result.is_inside & (result.digits[0] < run);
        return result;
    }

    /// Runs are padded to a multiple of `run_multiple`. The padded length must fit an `int`.
    WAVETILE_NOINLINE static SideIndexer of(const AffineSide& side, Long run_multiple = 1) {
        // The outermost axis takes all that is left, so an index past the end does not wrap round.
        constexpr FastDivisor take_all = FastDivisor::of(int_max);
        SideIndexer indexer{.length = static_cast<int>(side.axes[side.count - 1].length),
                            .run = static_cast<int>(side.axes[0].length),
                            .divisors = {take_all, take_all, take_all}};
        for (int i = 0; i < side.count - 1; ++i) {
            const auto length =
                static_cast<int>(round_up(side.axes[i].length, i == 0 ? run_multiple : 1));
            indexer.length *= length;
            indexer.divisors[i] = FastDivisor::of(max(length, 1));
        }
        return indexer;
    }
};

using Strides = Array<Long, max_axes>;

struct SideMap {
    SideIndexer indexer;
    /// `run` if no bound depends on the innermost axis, and otherwise 0. Within such a run, moving
    /// only adds to the offset.
    int steady_run;
    Strides strides;
    Array<Array<int, max_axes>, max_bounds> position_steps;
};

/// What one side's index, or the sum of several sides', contributes to an element's location.
template <class Offset, int bounds>
struct Place {
    Offset offset;
    Array<Word, bounds> positions;
    bool is_inside;

    WAVETILE_HOST_DEVICE constexpr Place operator+(const Place& other) const {
        Place sum{.offset = offset + other.offset,
                  .positions = {},
                  .is_inside = static_cast<bool>(is_inside & other.is_inside)};
        WAVETILE_UNROLL
        for (int i = 0; i < bounds; ++i) sum.positions[i] = positions[i] + other.positions[i];
        return sum;
    }
};

WAVETILE_HOST_DEVICE constexpr int axes_of(const MatrixShape& shape, Side side) {
    return side == batch_side ? shape.batch_axes
           : side == row_side ? shape.row_axes
                              : shape.column_axes;
}

/// A batch of matrices in a kernel's arguments. Every view has this one layout, whatever its chain
/// of transforms, so the host can fill it in for a kernel that it has never seen as a type.
struct MatrixMap {
    Long origin;
    Array<int, max_bounds> origin_positions;
    Array<Word, max_bounds> limits;
    Array<SideMap, 3> sides;

    WAVETILE_HOST_DEVICE constexpr int rows() const { return sides[row_side].indexer.length; }
    WAVETILE_HOST_DEVICE constexpr int columns() const { return sides[column_side].indexer.length; }

    template <MatrixShape shape, Side side>
    WAVETILE_HOST_DEVICE constexpr auto split(int index) const {
        return sides[side].indexer.template split<axes_of(shape, side)>(index);
    }

    /// The batch's place includes the origin, so one place from each side adds up to an element's.
    /// Offsets are computed in `Offset`, an unsigned type.
    template <class Offset, MatrixShape shape, Side side>
    WAVETILE_HOST_DEVICE constexpr Place<Offset, shape.bounds> place(int index) const {
        return place_of<Offset, shape, side>(split<shape, side>(index));
    }

    template <class Offset, MatrixShape shape, Side side>
    WAVETILE_HOST_DEVICE constexpr Place<Offset, shape.bounds> place_of(
        const Digits<axes_of(shape, side)>& digits) const {
        Place<Offset, shape.bounds> result{
            .offset = digits.template dot<Offset>(sides[side].strides),
            .positions = {},
            .is_inside = digits.is_inside};
        if constexpr (side == batch_side) result.offset += static_cast<Offset>(origin);
        WAVETILE_UNROLL
        for (int i = 0; i < shape.bounds; ++i) {
            result.positions[i] = digits.template dot<Word>(sides[side].position_steps[i]);
            if constexpr (side == batch_side) result.positions[i] += origin_positions[i];
        }
        return result;
    }

    template <class Offset, int bounds>
    WAVETILE_HOST_DEVICE constexpr bool contains(const Place<Offset, bounds>& place) const {
        bool is_valid = place.is_inside;
        WAVETILE_UNROLL
        for (int i = 0; i < bounds; ++i) is_valid = is_valid & (place.positions[i] < limits[i]);
        return is_valid;
    }

    /// From a simplified matrix whose lengths and positions fit an `int`. `run_multiples` is
    /// indexed by side.
    WAVETILE_NOINLINE static MatrixMap of(const AffineMatrix& matrix,
                                          const Array<int, 3>& run_multiples = {1, 1, 1}) {
        MatrixMap map{
            .origin = matrix.origin.offset(), .origin_positions = {}, .limits = {}, .sides = {}};
        for (int bound = 0; bound < max_bounds; ++bound) {
            map.origin_positions[bound] = static_cast<int>(matrix.origin.position(bound));
            // A bound that the view lacks always holds: its position stays 0.
            map.limits[bound] = bound < matrix.bounds ? static_cast<Word>(matrix.limits[bound]) : 1;
        }
        for (int s = 0; s < 3; ++s) {
            const AffineSide& side = matrix.sides[s];
            SideMap& mapped = map.sides[s];
            mapped.indexer = SideIndexer::of(side, run_multiples[s]);
            mapped.steady_run = side.axes[0].is_bounded() ? 0 : mapped.indexer.run;
            for (int i = 0; i < side.count; ++i) {
                mapped.strides[i] = side.axes[i].step.offset();
                for (int bound = 0; bound < matrix.bounds; ++bound) {
                    mapped.position_steps[bound][i] =
                        static_cast<int>(side.axes[i].step.position(bound));
                }
            }
        }
        return map;
    }
};

}  // namespace wavetile::detail
