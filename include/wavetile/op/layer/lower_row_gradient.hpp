// Turns layer norm's backward pass over packed rows into two launches: one sweep, and the sum of
// its blocks' parameter gradients.
#pragma once

#include "wavetile/kernel/layer/layer_norm_passes.hpp"
#include "wavetile/op/layer/lower_groups.hpp"

namespace wavetile::detail {

struct RowSharing {
    Long columns;
    int threads;
    int members;
    Long blocks;

    std::size_t workspace_bytes() const { return blocks * 2 * columns * sizeof(float); }
};

/// Nothing unless the groups are aligned rows that fit a block's registers. `axes` has the tensors
/// of a `LayerNormGradientPass`.
WAVETILE_NOINLINE inline std::optional<RowSharing> share_rows(const JointAxes& axes, int width,
                                                              int compute_units) {
    const Long columns = axes[0].length;
    constexpr int element_operands = 4;
    if (axes.rank() != 2 || axes[0].side != reduced_side || axes[1].side != kept_side ||
        axes[1].length == 0 || axes[1].length > int_max || columns == 0 || columns % width != 0 ||
        columns > Long{long_row_threads} * row_gradient_columns ||
        !axes.has_aligned_runs(width, element_operands)) {
        return std::nullopt;
    }
    const int members = lanes_for(ceil_div<Long>(columns, row_gradient_columns), long_row_threads);
    const int threads = max(members, layer_threads);
    // One round of blocks, each of which takes at least two turns to pay for its sums.
    const Long turns = ceil_div<Long>(axes[1].length, threads / members);
    return RowSharing{
        columns, threads, members,
        min(ceil_div<Long>(turns, 2), Long{compute_units} * (long_row_threads / threads))};
}

template <class Kernels, class T, class Parameter>
Status run_row_gradient(const LayerNormGradientPass<T, Parameter>& pass, const JointAxes& axes,
                        const RowSharing& sharing, Parameter* dscale, Parameter* dbias,
                        const LayerCall& call) {
    WAVETILE_TRY(check_workspace(call.workspace, static_cast<Long>(sharing.workspace_bytes())));
    auto* const sums = static_cast<float*>(call.workspace.data);
    const TensorShape parts{.rank = 2,
                            .lengths = {sharing.blocks, sharing.columns},
                            .strides = {2 * sharing.columns, 1}};
    const BoundTensors tensors{reading("workspace", sums, parts),
                               reading("workspace", sums + sharing.columns, parts),
                               writing("dscale", dscale, parts.reduced({0})).optional(),
                               writing("dbias", dbias, parts.reduced({0})).optional()};
    WAVETILE_TRY(tensors.check_pointers());

    constexpr int width = pass_facts<LayerNormGradientPass<T, Parameter>>.held.width();
    const Long rows = axes[1].length;
    const Long turn_rows = sharing.blocks * (sharing.threads / sharing.members);
    RowGradientJob job{.tensors = axes.job(width, words_of(pass)),
                       .member_bits = std::countr_zero(static_cast<Word>(sharing.members)),
                       .turns = static_cast<int>(ceil_div(rows, turn_rows)),
                       .last_turn_rows = static_cast<int>((rows - 1) % turn_rows + 1),
                       .sums = sums};
    for (LayerOperand& operand : job.tensors.operands) {
        operand.slot_stride = turn_rows * operand.strides[kept_side][0];
    }
    using Short = RowGradientKernel<T, Parameter, layer_threads>;
    using Longer = RowGradientKernel<T, Parameter, long_row_threads>;
    WAVETILE_TRY(launch_layer(
        sharing.threads == layer_threads
            ? Kernels::template entry<Short, layer_threads, row_gradient_lds_bytes>()
            : Kernels::template entry<Longer, long_row_threads, row_gradient_lds_bytes>(),
        &job, sharing.blocks, call.stream));

    // The sums are aligned, and with no workspace are never split, so one variant is enough.
    using Adding = ParameterSumsPass<Parameter>;
    const auto kernels = [](GroupVariant /*variant*/) {
        return group_entry<Kernels, Adding, pass_facts<Adding>.held.width(), false>();
    };
    const LayerCall unsplit{.stream = call.stream};
    return GroupLowering(tensors, {0}, pass_facts<Adding>, unsplit).run({}, kernels);
}

}  // namespace wavetile::detail
