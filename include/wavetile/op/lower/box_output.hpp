// Decides whether the asynchronous kernel's results can take the fast way out, and how.
#pragma once

#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/op/lower/boxes.hpp"
#include "wavetile/op/lower/output.hpp"

namespace wavetile::detail {

class BoxOutputLowering {
public:
    BoxOutputLowering(const KernelRecord& kernel, const Call& call, const AffineMatrix& d,
                      const Array<int, 3>& run_multiples)
        : kernel_(kernel), call_(call), d_(d), run_multiples_(run_multiples) {}

    /// `output` starts as zeros, which say that there is no carrier.
    void fill(BoxOutput& output, LaunchArguments& arguments) const {
        if (!may_store_boxes(kernel_.instance, kernel_.output.bytes) || call_.wants_where ||
            d_.bounds > 0) {
            return;
        }
        int boxed_input = -1;
        for (int i = 0; i < call_.input_count; ++i) {
            output.inputs[i] = kind_of_input(i);
            if (output.inputs[i] != BoxInput::boxed) continue;
            // It would come through the stages, which the parts of the depth use for their sums.
            if (boxed_input >= 0 || kernel_.instance.depth_parts > 1) return;
            boxed_input = i;
        }

        TensorMapLayout layout;
        if (!lower(call_.tensors[result].data, output_box_lines, output.map, layout)) {
            if (boxed_input < 0) leave_to_lanes(output);
            return;
        }
        if (!has_whole_boxes(column_side, output_box_columns)) {
            // Lanes carry the few that cross from one run into the next, but cannot read an input.
            if (boxed_input >= 0) return;
            output.vector = lane_vector();
        }
        if (boxed_input >= 0) {
            const InputSource& input = call_.inputs[boxed_input];
            BoxMap same_map{};
            TensorMapLayout input_layout;
            if (!input.is_like_output || call_.callers_result != nullptr ||
                input.element_bytes != kernel_.output.bytes ||
                !lower(input.data, kernel_.instance.m, same_map, input_layout)) {
                return;
            }
            arguments.note_map(output.input_map, input_layout);
            output.has_boxed_input = true;
        }
        arguments.note_map(output.map.tensor_map, layout);
        output.carrier = BoxOutput::Carrier::tma;
        output.is_plain = is_plain(output.map);
    }

private:
    /// Any that is not one of the simple kinds would have to be boxed.
    BoxInput kind_of_input(int index) const {
        const InputSource& input = call_.inputs[index];
        const auto varies_along = [&](Side side) {
            bool varies = false;
            for (const AffineAxis& axis : d_.sides[side]) varies |= axis.step.companion(index) != 0;
            return varies;
        };
        if (input.is_absent) return BoxInput::absent;
        if (!varies_along(column_side)) return BoxInput::per_row;

        return !varies_along(row_side) && d_.sides[column_side].count == 1 &&
                       check_vectors(accessed_input(call_, index), d_, column_side, 2)
                   ? BoxInput::per_column
                   : BoxInput::boxed;
    }

    bool is_plain(const BoxMap& map) const {
        const auto is_coordinate = [&](Side side, int coordinate) {
            BoxCoordinates step{};
            step[coordinate] = 1;
            return map.sides[side].has_one_axis && map.sides[side].steps[0] == step;
        };
        return map.origin == BoxCoordinates{} && is_coordinate(column_side, 0) &&
               is_coordinate(row_side, 1) &&
               (d_.sides[batch_side].length() == 1 || is_coordinate(batch_side, 2));
    }

    /// No box crosses from one run of this side into the next.
    bool has_whole_boxes(Side side, int box_length) const {
        const AffineSide& axes = d_.sides[side];
        return axes.count == 1 ||
               round_up<Long>(axes.axes[0].length, run_multiples_[side]) % box_length == 0;
    }

    /// A box past the end of a side must fall outside the tensor map, and so the side's outermost
    /// axis must be a dimension that runs forwards.
    bool ends_with_map(Side side) const {
        const AffineSide& axes = d_.sides[side];
        return axes.count == 1 || axes.axes[axes.count - 1].step.offset() > 0;
    }

    bool lower(const void* data, int lines, BoxMap& map, TensorMapLayout& layout) const {
        const Long run = d_.sides[column_side].axes[0].length;
        // A box that is wider than what is left of its tile must not reach the next tile.
        const bool keeps_to_tile = kernel_.instance.n % output_box_columns == 0 ||
                                   (d_.sides[column_side].count == 1 && run <= kernel_.instance.n &&
                                    lines == output_box_lines);
        const BoxedView view{.name = "D",
                             .data = data,
                             .element_bytes = kernel_.output.bytes,
                             .contiguous_side = column_side,
                             .lines = lines,
                             .run_multiples = run_multiples_,
                             .is_written = true};
        const bool are_most_whole =
            has_whole_boxes(column_side, output_box_columns) || run > Long{2} * output_box_columns;
        return keeps_to_tile && run * view.element_bytes % tensor_map_alignment == 0 &&
               has_whole_boxes(row_side, lines) && are_most_whole && ends_with_map(row_side) &&
               ends_with_map(column_side) && BoxLowering::lower(view, d_, map, layout);
    }

    int lane_vector() const {
        const AccessedTensor tensor{"D", call_.tensors[result].data, kernel_.output.bytes};
        return check_vectors(tensor, d_, column_side, 8)   ? 8
               : check_vectors(tensor, d_, column_side, 4) ? 4
                                                           : 1;
    }

    void leave_to_lanes(BoxOutput& output) const {
        output.carrier = BoxOutput::Carrier::lanes;
        output.vector = lane_vector();
    }

    const KernelRecord& kernel_;
    const Call& call_;
    const AffineMatrix& d_;
    Array<int, 3> run_multiples_;
};

}  // namespace wavetile::detail
