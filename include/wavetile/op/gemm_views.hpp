// The GEMMs that a call comes to, each small enough for a kernel's 32-bit indices.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/op/contraction.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile::detail {

/// In the kernel's order, and simplified unless the call `keeps_axes`.
struct GemmViews {
    const void* a_data;
    const void* b_data;
    AffineMatrix a;
    AffineMatrix b;
    AffineMatrix d;

    Long batch() const { return d.sides[batch_side].length(); }
    Long m() const { return d.sides[row_side].length(); }
    Long n() const { return d.sides[column_side].length(); }
    Long k() const { return a.sides[column_side].length(); }
};

using GemmVisitor = FunctionRef<Status(const GemmViews&)>;

/// The room above it lets a kernel round up to tiles and look a step ahead.
inline constexpr Long largest_index = int_max - 65536;
/// A GEMM with a longer side is cut into several. Tests lower it.
inline Long longest_side = largest_index;

/// In tiles of 64x64, the smallest default. HIP launches at most 2^32 threads.
inline constexpr Long most_tiles = 1 << 22;

/// The lengths are the batch, m and n.
inline bool fits_one_launch(const Array<Long, 3>& lengths) {
    return max(lengths[1], lengths[2]) <= longest_side &&
           ceil_div<Long>(lengths[1], 64) * ceil_div<Long>(lengths[2], 64) <=
               most_tiles / max<Long>(lengths[0], 1);
}

/// Fills the result's companions: the epilogue's inputs, then the coordinates.
WAVETILE_NOINLINE inline void add_companions(const Call& call, Long gemm, AffineMatrix& d) {
    const auto add = [&](int companion, const AffineMatrix& source, Long factor) {
        d.origin.companion(companion) += source.origin.offset() * factor;
        for (int side = 0; side < 3; ++side) {
            for (int i = 0; i < d.sides[side].count; ++i) {
                if (d.sides[side].axes[i].length <= 1) continue;
                d.sides[side].axes[i].step.companion(companion) +=
                    source.sides[side].axes[i].step.offset() * factor;
            }
        }
    };
    for (const Side which : {batch_side, row_side, column_side}) {
        bool is_needed = call.wants_where;
        for (int i = 0; i < call.input_count; ++i) is_needed |= call.inputs[i].strides[which] != 0;
        if (!is_needed) continue;
        const AffineMatrix coordinate = call.contraction->coordinate(which, gemm, call.tensors);
        for (int i = 0; i < call.input_count; ++i) {
            add(i, coordinate, call.inputs[i].strides[which]);
        }
        if (call.wants_where) add(call.input_count + which, coordinate, 1);
    }
    for (int i = 0; i < call.input_count; ++i) {
        if (!call.inputs[i].is_like_output) continue;
        StridedTensors tensors = call.tensors;
        if (call.callers_result != nullptr) tensors[result] = *call.callers_result;
        add(i, call.callers_result != nullptr ? call.contraction->view(result, gemm, tensors) : d,
            1);
    }
}

/// Shifts and clips each bound to the positions that the view reaches. False if they are too many.
WAVETILE_NOINLINE inline bool narrow_positions(AffineMatrix& matrix) {
    for (int bound = 0; bound < matrix.bounds; ++bound) {
        const Range range = matrix.position_range(bound);
        if (range.high - range.low > largest_index) return false;
        if (abs(range.low) < largest_index / 2 &&
            max(range.high, matrix.limits[bound]) < largest_index / 2) {
            continue;
        }
        const Long first_valid = max<Long>(range.low, 0);
        matrix.limits[bound] =
            max<Long>(min(matrix.limits[bound], range.high + 1) - first_valid, 0);
        matrix.origin.position(bound) -= first_valid;
    }
    return true;
}

/// The length of one step along a side's outermost axis.
inline Long outer_step(const AffineSide& side) {
    return side.length() / side.axes[side.count - 1].length;
}

/// Keeps the indices of a side from `first` to `end`, which are multiples of its `outer_step`.
WAVETILE_NOINLINE inline void keep_range(AffineMatrix& matrix, Side side, Long first, Long end) {
    const Long step = outer_step(matrix.sides[side]);
    AffineAxis& outermost = matrix.sides[side].axes[matrix.sides[side].count - 1];
    matrix.origin.add(outermost.step, first / step);
    outermost.length = (end - first) / step;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves a side.
WAVETILE_NOINLINE inline Status visit_in_pieces(GemmViews& views, GemmVisitor visit) {
    const Array<Long, 3> lengths{views.batch(), views.m(), views.n()};
    if (lengths[0] == 0 || lengths[1] == 0 || lengths[2] == 0) return {};
    if (views.k() > largest_index) {
        return Status::unsupported("the reduction's length is {}, but must be below 2^31 - 2^16",
                                   views.k());
    }
    bool fits = true;
    for (AffineMatrix* matrix : {&views.a, &views.b, &views.d}) {
        matrix->simplify();
        fits &= narrow_positions(*matrix);
    }
    if (fits && fits_one_launch(lengths)) return visit(views);
    Side cut = lengths[1] >= lengths[2] ? row_side : column_side;
    if (fits && lengths[0] > 1 && lengths[cut] <= longest_side) cut = batch_side;

    // The batch is a side of all three views, and the others are an operand's rows.
    const Side operand_side = cut == batch_side ? batch_side : row_side;
    const Long steps[] = {outer_step(views.d.sides[cut]),
                          cut == column_side ? 1 : outer_step(views.a.sides[operand_side]),
                          cut == row_side ? 1 : outer_step(views.b.sides[operand_side])};
    const Long step = max(steps[0], max(steps[1], steps[2]));
    const Long middle = lengths[cut] / step / 2 * step;
    if (middle == 0 || step % steps[0] != 0 || step % steps[1] != 0 || step % steps[2] != 0) {
        return Status::unsupported(
            "a view of {} by {} cannot be cut into parts with 32-bit indices", lengths[1],
            lengths[2]);
    }
    for (const Range half : {Range{0, middle}, Range{middle, lengths[cut]}}) {
        GemmViews piece = views;
        keep_range(piece.d, cut, half.low, half.high);
        if (cut != column_side) keep_range(piece.a, operand_side, half.low, half.high);
        if (cut != row_side) keep_range(piece.b, operand_side, half.low, half.high);
        WAVETILE_TRY(visit_in_pieces(piece, visit));
    }
    return {};
}

/// Stops at the first failure. GEMMs with no output are skipped.
WAVETILE_NOINLINE inline Status for_each_gemm(const Call& call, GemmVisitor visit) {
    if (call.tensors[result].is_empty()) return {};
    const Role a = call.a_role();
    const Role b = call.b_role();
    for (Long gemm = 0; gemm < call.contraction->gemm_count(); ++gemm) {
        GemmViews views{.a_data = call.tensors[a].data,
                        .b_data = call.tensors[b].data,
                        .a = call.contraction->view(a, gemm, call.tensors),
                        .b = call.contraction->view(b, gemm, call.tensors),
                        .d = call.contraction->view(result, gemm, call.tensors)};
        if (call.tensors[a].is_empty() || call.tensors[b].is_empty()) {
            // All that could be multiplied is padding, and the pointers may be null.
            views.a.sides[column_side] = views.b.sides[column_side] = {.count = 1, .axes = {}};
        }
        if (call.companion_count() > 0) add_companions(call, gemm, views.d);
        if (call.is_swapped) views.d.transpose();
        WAVETILE_TRY(call.keeps_axes ? visit(views) : visit_in_pieces(views, visit));
    }
    return {};
}

}  // namespace wavetile::detail
