// Lowers a view to a tiled or an im2col tensor map, or declines. It looks only at the view's
// lengths and steps, so it serves convolutions in every direction, and users' own views, alike.
#pragma once

#include "wavetile/op/address.hpp"
#include "wavetile/tile/box_map.hpp"

namespace wavetile::detail {

struct BoxedView {
    const char* name;
    const void* data;
    int element_bytes;
    /// The side that runs along a box's 128-byte rows. The other runs down its `lines`.
    Side contiguous_side;
    int lines;
    /// Each side's runs are padded to a multiple of this.
    Array<int, 3> run_multiples;
    /// Whether a box may read on past the end of a run, because nothing will use those elements.
    bool tolerates_overrun = false;
    /// Whole boxes past the end of a run are stored too, and must fall outside the tensor map.
    bool is_written = false;
};

class BoxLowering {
public:
    /// Fills in all of `map` but the encoded tensor map, for which it gives the layout.
    static Status lower(const BoxedView& view, const AffineMatrix& matrix, BoxMap& map,
                        TensorMapLayout& layout) {
        BoxLowering lowering(view, matrix, map, layout);
        WAVETILE_TRY(lowering.add_contiguous_dimension());
        const AffineSide& lines = matrix.sides[lowering.line_side_];
        const Long padded_run =
            round_up<Long>(lines.axes[0].length, view.run_multiples[lowering.line_side_]);
        if (matrix.bounds == 0 && (lines.count == 1 || padded_run % view.lines == 0)) {
            WAVETILE_TRY(lowering.add_tiled_dimensions());
        } else if (lines.count > 1 && padded_run != lines.axes[0].length) {
            return Status::unsupported("TMA cannot pad the runs of {} pixels in {}",
                                       lines.axes[0].length, view.name);
        } else {
            WAVETILE_TRY(lowering.add_im2col_dimensions());
        }
        return lowering.finish();
    }

private:
    /// An axis of the view.
    struct AxisName {
        Side side = batch_side;
        int index = -1;
        bool exists() const { return index >= 0; }
    };

    BoxLowering(const BoxedView& view, const AffineMatrix& matrix, BoxMap& map,
                TensorMapLayout& layout)
        : view_(view),
          matrix_(matrix),
          map_(map),
          layout_(layout),
          line_side_(view.contiguous_side == row_side ? column_side : row_side),
          base_(matrix.origin.offset()) {
        layout = {.element_bytes = view.element_bytes,
                  .box = {box_row_bytes / view.element_bytes, view.lines, 1, 1, 1},
                  .steps = {1, 1, 1, 1, 1}};
    }

    const AffineAxis& axis(AxisName name) const {
        return matrix_.sides[name.side].axes[name.index];
    }

    /// Records that a step along an axis moves a coordinate by `step`.
    void connect(AxisName name, int coordinate, Long step) {
        map_.sides[name.side].steps[name.index][coordinate] = static_cast<int>(step);
        is_placed_[name.side][name.index] = true;
    }

    /// The first axis, of the sides that are constant down a box, that is still to be placed and
    /// that moves `bound`, or any such axis if `bound` is negative.
    WAVETILE_NOINLINE AxisName unplaced_axis(int bound = -1) const {
        for (const Side side : {view_.contiguous_side, batch_side}) {
            for (int i = 0; i < matrix_.sides[side].count; ++i) {
                const AffineAxis& candidate = matrix_.sides[side].axes[i];
                const bool moves = bound >= 0
                                       ? candidate.step.position(bound) != 0
                                       : candidate.step.offset() != 0 || candidate.is_bounded();
                if (moves && !is_placed_[side][i]) return {side, i};
            }
        }
        return {};
    }

    WAVETILE_NOINLINE Status add_dimension(Long length, Long stride) {
        if (layout_.rank == tensor_map_rank) {
            return Status::unsupported("{} needs more than TMA's {} dimensions", view_.name,
                                       tensor_map_rank);
        }
        const Long bytes =
            length == 1 && stride == 0 ? tensor_map_alignment : stride * view_.element_bytes;
        if (layout_.rank > 0 &&
            (bytes <= 0 || bytes % tensor_map_alignment != 0 || bytes >= Long{1} << 40)) {
            return Status::unsupported(
                "TMA needs positive strides that are multiples of 16 bytes, but {} has one of {}",
                view_.name, bytes);
        }
        if (length < 1 || length > int_max) {
            return Status::unsupported("TMA cannot take {} with a length of {}", view_.name,
                                       length);
        }
        layout_.lengths[layout_.rank] = length;
        layout_.byte_strides[layout_.rank++] = bytes;
        return {};
    }

    WAVETILE_NOINLINE Status add_contiguous_dimension() {
        const AxisName channels{view_.contiguous_side, 0};
        const AffineAxis& run = axis(channels);
        if (run.length > 1 && (run.step.offset() != 1 || run.is_bounded())) {
            return Status::unsupported(
                "TMA needs {} contiguous and unpadded, but its innermost stride is {}", view_.name,
                run.step.offset());
        }
        connect(channels, 0, 1);
        Long length = run.length;
        // Groups of channels lie along this same dimension, unless a box's tail must read as zero.
        const AffineAxis& groups = matrix_.sides[batch_side].axes[0];
        const Long pitch = groups.step.offset();
        if (pitch == run.length && !groups.is_bounded() &&
            pitch * view_.element_bytes % tensor_map_alignment == 0 && !view_.is_written &&
            (view_.tolerates_overrun || run.length % layout_.box[0] == 0)) {
            connect({batch_side, 0}, 0, pitch);
            length *= groups.length;
        }
        return add_dimension(length, 1);
    }

    WAVETILE_NOINLINE Status add_tiled_dimensions() {
        const AffineSide& lines = matrix_.sides[line_side_];
        for (int i = 0; i < lines.count; ++i) {
            if (i == 0 || lines.axes[i].step.offset() != 0) {
                WAVETILE_TRY(add_tiled_dimension({line_side_, i}));
            }
        }
        for (AxisName next = unplaced_axis(); next.exists(); next = unplaced_axis()) {
            WAVETILE_TRY(add_tiled_dimension(next));
        }
        map_.mode = layout_.rank <= 3 ? BoxMode::tiled_3d : BoxMode::tiled_5d;
        while (layout_.rank < rank_of(map_.mode)) WAVETILE_TRY(add_dimension(1, 0));
        return {};
    }

    WAVETILE_NOINLINE Status add_tiled_dimension(AxisName name) {
        const int dimension = layout_.rank;
        const Long last = axis(name).length - 1;
        const Long stride = axis(name).step.offset();
        // An axis that runs backwards (a flipped filter's taps) is the dimension seen from its end.
        const bool is_reversed = stride < 0 && dimension > 1;
        WAVETILE_TRY(add_dimension(last + 1, is_reversed ? -stride : stride));
        connect(name, dimension, is_reversed ? -1 : 1);
        if (is_reversed) {
            map_.origin[dimension] = static_cast<int>(last);
            base_ += last * stride;
        }
        return {};
    }

    WAVETILE_NOINLINE Status add_im2col_dimensions() {
        const AffineSide& pixels = matrix_.sides[line_side_];
        // The walk ends in a dimension with no corners, past whose end it reads zeros.
        const AffineAxis& outermost = pixels.axes[pixels.count - 1];
        const bool has_images = !outermost.is_bounded();
        for (int i = 0; i < pixels.count - (has_images ? 1 : 0); ++i) {
            WAVETILE_TRY(add_spatial_dimension({line_side_, i}, {}));
        }
        for (AxisName next = unplaced_axis(); next.exists(); next = unplaced_axis()) {
            WAVETILE_TRY(add_spatial_dimension({}, next));
        }
        if (used_bounds_ != (1 << matrix_.bounds) - 1) {
            return Status::unsupported("all of {} lies in its padding", view_.name);
        }
        while (layout_.rank < 3) WAVETILE_TRY(add_dimension(1, 0));
        WAVETILE_TRY(has_images ? add_dimension(outermost.length, outermost.step.offset())
                                : add_dimension(1, 0));
        // With no images the pixels get one more axis, of length 1, so that a box past their end
        // starts in the next image and not outside the corners.
        has_extra_axis_ = !has_images;
        connect({line_side_, pixels.count - (has_images ? 1 : 0)}, layout_.rank - 1, 1);
        layout_.is_im2col = true;
        map_.mode = layout_.rank == 4 ? BoxMode::im2col_4d : BoxMode::im2col_5d;
        return check_corners(layout_.rank);
    }

    WAVETILE_NOINLINE Status check_corners(int rank) const {
        const Long limit = corner_limit(rank);
        if (lowest_corner_ >= -limit && highest_corner_ < limit && largest_offset_ < 2 * limit) {
            return {};
        }
        return Status::unsupported(
            "TMA reaches {} pixels past the edge, which the padding or the filter of {} exceeds",
            limit, view_.name);
    }

    /// A dimension that the walk goes along (`pixel`), or that the offsets pick from (`tap`). If
    /// one of them moves a bound, the other is whichever axis moves the same bound.
    WAVETILE_NOINLINE Status add_spatial_dimension(AxisName pixel, AxisName tap) {
        const AffineAxis& known = axis(pixel.exists() ? pixel : tap);
        Long stride = abs(known.step.offset());
        Long length = known.length;
        Long first = known.step.offset() < 0 ? length - 1 : 0;
        int moved_bound = -1;
        for (int bound = 0; bound < matrix_.bounds; ++bound) {
            if (known.step.position(bound) == 0) continue;
            if ((used_bounds_ & 1 << bound) != 0) return not_a_window();
            used_bounds_ |= 1 << bound;
            if (pixel.exists()) tap = unplaced_axis(bound);
            stride = known.step.offset() / known.step.position(bound);
            length = matrix_.limits[bound];
            first = matrix_.origin.position(bound);
            moved_bound = bound;
        }
        const int dimension = layout_.rank;
        if (stride == 0 || dimension > 3) return not_a_window();
        Long step = 1, positions = 1, dilation = 0, taps = 1;
        if (pixel.exists()) {
            WAVETILE_TRY(measure(axis(pixel), moved_bound, stride, step, positions));
        }
        if (tap.exists()) WAVETILE_TRY(measure(axis(tap), moved_bound, stride, dilation, taps));
        if (step < 1 || step > 8) {
            return Status::unsupported("TMA takes strides of 1 to 8 pixels, but {} has {}",
                                       view_.name, step);
        }
        WAVETILE_TRY(add_dimension(length, stride));

        const Long backward_reach = max<Long>(-dilation * (taps - 1), 0);
        const Long lower = first - backward_reach;
        const Long upper = lower + step * (positions - 1) - (length - 1);
        lowest_corner_ = min(lowest_corner_, min(lower, upper));
        highest_corner_ = max(highest_corner_, max(lower, upper));
        largest_offset_ = max(largest_offset_, abs(dilation) * (taps - 1));
        WAVETILE_TRY(check_corners(4));

        base_ -= first * stride;
        layout_.steps[dimension] = static_cast<int>(step);
        layout_.lower_corner[dimension - 1] = static_cast<int>(lower);
        layout_.upper_corner[dimension - 1] = static_cast<int>(upper);
        const Long offset_unit = Long{1} << (8 * (dimension - 1));
        map_.origin[dimension] = static_cast<int>(lower);
        map_.origin[tensor_map_rank] += static_cast<int>(backward_reach * offset_unit);
        if (pixel.exists()) connect(pixel, dimension, step);
        if (tap.exists()) connect(tap, tensor_map_rank, dilation * offset_unit);
        return {};
    }

    /// An axis's step in positions of a dimension. It must move nothing but that dimension.
    WAVETILE_NOINLINE Status measure(const AffineAxis& along, int moved_bound, Long stride,
                                     Long& step, Long& length) const {
        step = along.step.offset() / stride;
        length = along.length;
        bool is_pure = step * stride == along.step.offset();
        for (int bound = 0; bound < max_bounds; ++bound) {
            is_pure &= along.step.position(bound) == (bound == moved_bound ? step : 0);
        }
        return is_pure ? Status{} : not_a_window();
    }

    Status not_a_window() const {
        return Status::unsupported("{} is not a box or a sliding window that TMA can follow",
                                   view_.name);
    }

    WAVETILE_NOINLINE Status finish() {
        const Long address = address_of(view_.data) + base_ * view_.element_bytes;
        if (address % tensor_map_alignment != 0) {
            return Status::unsupported(
                "TMA needs {} aligned to 16 bytes, but it starts {} past that", view_.name,
                address & 15);
        }
        layout_.base = pointer_at(address);
        for (const Side side : {batch_side, row_side, column_side}) {
            AffineSide axes = matrix_.sides[side];
            if (has_extra_axis_ && side == line_side_) {
                axes.axes[axes.count++] = {.length = 1, .step = {}};
            }
            map_.sides[side].has_one_axis = axes.count == 1;
            map_.sides[side].indexer = SideIndexer::of(
                axes, side == line_side_ && layout_.is_im2col ? 1 : view_.run_multiples[side]);
        }
        return {};
    }

    const BoxedView& view_;
    const AffineMatrix& matrix_;
    BoxMap& map_;
    TensorMapLayout& layout_;
    Side line_side_;
    /// The offset of the tensor map's first element.
    Long base_;
    Array<Array<bool, max_axes>, 3> is_placed_{};
    bool has_extra_axis_ = false;
    int used_bounds_ = 0;
    Long lowest_corner_ = 0;
    Long highest_corner_ = 0;
    Long largest_offset_ = 0;
};

}  // namespace wavetile::detail
