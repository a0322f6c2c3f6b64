// From views to the arguments of a kernel with the TMA producer.
#pragma once

#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/op/lower/box_output.hpp"

namespace wavetile::detail {

/// A box cannot cross from one run to the next (from one tap's channels to the next tap's), so
/// runs are padded to whole boxes. Both views of a side must then be padded at the same places.
/// Sets `multiple` to 1 if no padding is needed.
WAVETILE_NOINLINE inline Status agree_on_runs(AffineSide& left, AffineSide& right, int& multiple) {
    const auto needs_padding = [&](const AffineSide& side) {
        return side.count > 1 && side.axes[0].length % multiple != 0;
    };
    if (!needs_padding(left) && !needs_padding(right)) {
        multiple = 1;
        return {};
    }
    const Long run = min(left.axes[0].length, right.axes[0].length);
    for (AffineSide* side : {&left, &right}) {
        const AffineAxis whole = side->axes[0];
        if (whole.length == run) continue;
        if (whole.length % run != 0 || side->count == max_axes) {
            return Status::unsupported("TMA cannot line up runs of {} and {} elements",
                                       whole.length, run);
        }
        for (int i = side->count++; i > 1; --i) side->axes[i] = side->axes[i - 1];
        side->axes[0].length = run;
        side->axes[1] = {.length = whole.length / run, .step = {}};
        side->axes[1].step.add(whole.step, run);
    }
    return {};
}

inline Long padded_length(const AffineSide& side, Long multiple) {
    const Long run = side.axes[0].length;
    return side.count == 1 || run == 0 ? side.length()
                                       : side.length() / run * round_up(run, multiple);
}

/// `k` includes the runs' padding.
inline StepOrder step_order_of(const GemmViews& views, Long k, int step_depth,
                               bool has_whole_runs) {
    const Long run =
        min(views.a.sides[column_side].axes[0].length, views.b.sides[column_side].axes[0].length);
    const auto steps = static_cast<int>(ceil_div<Long>(k, step_depth));
    const auto steps_per_run = static_cast<int>(ceil_div<Long>(run, step_depth));
    if (!has_whole_runs || steps_per_run == 0 || steps % steps_per_run != 0) return {};
    return {.runs = FastDivisor::of(steps / steps_per_run), .steps_per_run = steps_per_run};
}

inline Status lower_box_map(const BoxedView& view, const AffineMatrix& matrix, BoxMap& map,
                            LoweredGemm& lowered) {
    TensorMapLayout layout;
    WAVETILE_TRY(BoxLowering::lower(view, matrix, map, layout));
    lowered.arguments.note_map(map.tensor_map, layout);
    return {};
}

inline BoxedView boxed_operand(const char* name, const void* data, const StageTile& tile,
                               int row_multiple, int depth_multiple) {
    return {.name = name,
            .data = data,
            .element_bytes = tile.element_bytes,
            .contiguous_side = tile.is_transposed() ? row_side : column_side,
            .lines = tile.box_rows(),
            .run_multiples = {1, row_multiple, depth_multiple},
            .tolerates_overrun = tile.is_transposed()};
}

inline Status lower_tma(const KernelRecord& kernel, const Call& call, const GemmViews& given,
                        LoweredGemm& lowered) {
    const StageTile a_tile = a_stage_tile(kernel.instance);
    const StageTile b_tile = b_stage_tile(kernel.instance);
    GemmViews views = given;
    auto& job = lowered.start<TmaJob>();
    int m_multiple = 1, n_multiple = 1, k_multiple = 1;
    if (views.k() > 0) {
        // Only a side that is contiguous in some operand: im2col walks across the runs of the
        // others.
        if (a_tile.is_transposed()) m_multiple = a_tile.box_rows();
        if (b_tile.is_transposed()) n_multiple = b_tile.box_rows();
        if (!a_tile.is_transposed() || !b_tile.is_transposed()) k_multiple = a_tile.depth();
        WAVETILE_TRY(agree_on_runs(views.a.sides[row_side], views.d.sides[row_side], m_multiple));
        WAVETILE_TRY(
            agree_on_runs(views.b.sides[row_side], views.d.sides[column_side], n_multiple));
        WAVETILE_TRY(
            agree_on_runs(views.a.sides[column_side], views.b.sides[column_side], k_multiple));
    }
    lowered.size = size_of(kernel, views);
    lowered.size.m = padded_length(views.d.sides[row_side], m_multiple);
    lowered.size.n = padded_length(views.d.sides[column_side], n_multiple);
    lowered.size.k = padded_length(views.a.sides[column_side], k_multiple);
    const Long longest = max(lowered.size.k, max(lowered.size.m, lowered.size.n));
    if (longest > largest_index) {
        return Status::unsupported("padded for TMA, a side of {} is past 32-bit indices", longest);
    }

    if (views.k() > 0) {
        lowered.size.filled_depth =
            static_cast<double>(views.k()) / static_cast<double>(lowered.size.k);
        job.step_order = step_order_of(views, lowered.size.k, a_tile.depth(),
                                       !a_tile.is_transposed() || !b_tile.is_transposed());
        WAVETILE_TRY(lower_box_map(
            boxed_operand(call.names[call.a_role()], views.a_data, a_tile, m_multiple, k_multiple),
            views.a, job.a, lowered));
        WAVETILE_TRY(lower_box_map(
            boxed_operand(call.names[call.b_role()], views.b_data, b_tile, n_multiple, k_multiple),
            views.b, job.b, lowered));
    }

    const Array<int, 3> run_multiples{1, m_multiple, n_multiple};
    WAVETILE_TRY(lower_output(kernel, call, views.d, run_multiples, lowered));
    BoxOutputLowering(kernel, call, views.d, run_multiples).fill(job.boxes, lowered.arguments);
    lowered.size.is_im2col = {is_im2col(job.a.mode), is_im2col(job.b.mode)};
    lowered.size.stores_boxes = job.boxes.carrier != BoxOutput::Carrier::none;
    lowered.size.stores_elements = job.boxes.vector == 1;
    return {};
}

}  // namespace wavetile::detail
