// What a chain of transforms boils down to, when it is affine: each side of the matrix is a few
// nested axes, and one step along an axis moves the offset, and the position that each padding
// checks, by a fixed amount.
//
// Loaders and tensor maps work from this form and not from the chain. It shows which axis is
// contiguous, it separates what depends on the row from what depends on the column, and it lets
// different views share one kernel.
#pragma once

#include "wavetile/core/array.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::detail {

/// The most that a kernel can follow: enough for a 3-D convolution.
inline constexpr int max_axes = 4;
inline constexpr int max_bounds = 3;

/// How intricate a matrix view is. A kernel compiled for one shape takes every view within it.
struct MatrixShape {
    int batch_axes = 1;
    int row_axes = 1;
    int column_axes = 1;
    /// Padded dimensions.
    int bounds = 0;
};

inline constexpr MatrixShape any_shape{max_axes, max_axes, max_axes, max_bounds};

constexpr MatrixShape transposed(const MatrixShape& shape) {
    return {shape.batch_axes, shape.column_axes, shape.row_axes, shape.bounds};
}

/// Other quantities that are linear in an output's axes: the offsets of an epilogue's inputs, and
/// the coordinates that it is told.
inline constexpr int max_companions = 7;

/// All that a move along an axis changes: the offset, the position that each bound checks, and the
/// companions.
struct Displacement {
    Array<Long, 1 + max_bounds + max_companions> parts;

    constexpr Long& offset() { return parts[0]; }
    constexpr Long offset() const { return parts[0]; }
    constexpr Long& position(int bound) { return parts[1 + bound]; }
    constexpr Long position(int bound) const { return parts[1 + bound]; }
    constexpr Long& companion(int i) { return parts[1 + max_bounds + i]; }
    constexpr Long companion(int i) const { return parts[1 + max_bounds + i]; }

    WAVETILE_NOINLINE void add(const Displacement& step, Long times) {
        // Unsigned: the step of an axis of length 1 is never used, and so may overflow.
        for (int i = 0; i < parts.size(); ++i) {
            parts[i] = static_cast<Long>(static_cast<UnsignedLong>(parts[i]) +
                                         static_cast<UnsignedLong>(step.parts[i]) * times);
        }
    }
};

struct AffineAxis {
    Long length;
    Displacement step;

    constexpr bool is_bounded() const {
        return step.position(0) != 0 || step.position(1) != 0 || step.position(2) != 0;
    }
};
static_assert(max_bounds == 3, "is_bounded names each bound");

struct AffineSide {
    int count;
    /// Innermost first.
    Array<AffineAxis, max_axes> axes;

    constexpr AffineAxis* begin() { return axes.begin(); }
    constexpr AffineAxis* end() { return axes.begin() + count; }
    constexpr const AffineAxis* begin() const { return axes.begin(); }
    constexpr const AffineAxis* end() const { return axes.begin() + count; }

    WAVETILE_NOINLINE Long length() const {
        Long product = 1;
        for (const AffineAxis& axis : *this) product *= axis.length;
        return product;
    }

    /// Whether the position that this bound checks depends on the side's index.
    bool moves(int bound) const {
        bool any = false;
        for (const AffineAxis& axis : *this) {
            any |= axis.length > 1 && axis.step.position(bound) != 0;
        }
        return any;
    }

    /// Drops axes of length 1 and joins those that continue one another, leaving at least one.
    WAVETILE_NOINLINE void coalesce() {
        int kept = 0;
        for (const AffineAxis& axis : *this) {
            if (axis.length == 1) continue;
            if (kept > 0) {
                AffineAxis& inner = axes[kept - 1];
                Displacement gap = axis.step;
                gap.add(inner.step, -inner.length);
                if (gap.parts == Displacement{}.parts) {
                    inner.length *= axis.length;
                    continue;
                }
            }
            axes[kept++] = axis;
        }
        if (kept == 0) axes[kept++] = {.length = 1, .step = {}};
        count = kept;
    }
};

enum Side { batch_side, row_side, column_side };

/// The lowest and highest value of something.
struct Range {
    Long low;
    Long high;
};

/// A batch of matrices as the host's planner sees it. A "bound" is a padded dimension.
struct AffineMatrix {
    /// Indexed by `Side`.
    Array<AffineSide, 3> sides;
    /// At index zero.
    Displacement origin;
    /// An element is valid if `0 <= position < limit` for every bound.
    int bounds;
    Array<Long, max_bounds> limits;

    WAVETILE_NOINLINE Range position_range(int bound) const {
        Range range{origin.position(bound), origin.position(bound)};
        for (const AffineSide& side : sides) {
            for (const AffineAxis& axis : side) {
                const Long reach = (axis.length - 1) * axis.step.position(bound);
                (reach < 0 ? range.low : range.high) += reach;
            }
        }
        return range;
    }

    /// The same view with fewer axes and bounds: an unpadded 1x1 convolution becomes a plain
    /// matrix. A bound that two sides move stays even if it always holds, because it records that
    /// they share a dimension, and that is how an im2col tensor map is recognised.
    WAVETILE_NOINLINE void simplify() {
        for (int bound = bounds - 1; bound >= 0; --bound) {
            const Range range = position_range(bound);
            const bool always_holds = range.low >= 0 && range.high < limits[bound];
            if (always_holds &&
                !(sides[row_side].moves(bound) && sides[column_side].moves(bound))) {
                drop_bound(bound);
            }
        }
        for (AffineSide& side : sides) side.coalesce();
    }

    WAVETILE_NOINLINE void transpose() {
        const AffineSide rows = sides[row_side];
        sides[row_side] = sides[column_side];
        sides[column_side] = rows;
    }

private:
    void drop_bound(int bound) {
        --bounds;
        const auto close_gap = [&](Displacement& displacement) {
            displacement.position(bound) = displacement.position(bounds);
            displacement.position(bounds) = 0;
        };
        close_gap(origin);
        for (AffineSide& side : sides) {
            for (AffineAxis& axis : side) close_gap(axis.step);
        }
        limits[bound] = limits[bounds];
    }
};

}  // namespace wavetile::detail
