// Turns a pass over groups into launches.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/op/layer/group_operation.hpp"
#include "wavetile/op/layer/joint_axes.hpp"
#include "wavetile/op/layer/share_groups.hpp"

namespace wavetile::detail {

struct GroupVariant {
    bool is_wide;
    bool runs_along;
    bool is_resident = false;
    int threads = layer_threads;
};

class GroupLowering {
public:
    using Kernels = FunctionRef<Result<KernelEntry>(GroupVariant)>;

    /// The first tensor has every element. All of these must outlive this.
    GroupLowering(const BoundTensors& tensors, AxisSet reduced, const PassFacts& pass,
                  const LayerCall& call)
        : tensors_(tensors), axes_(tensors, tensors[0].shape, reduced), pass_(pass), call_(call) {}

    WAVETILE_NOINLINE Status run(const FunctorWords& functor, Kernels kernels) const {
        const auto device = backend::current_device();
        if (!device) return device.status();
        if (axes_.size(kept_side) == 0) return {};
        const int width = pass_.held.width();
        const std::optional<JointAxes> folded = folded_axes();
        // The best first. Which of them will run depends on the pointers.
        Array<RunLayout, 3> layouts{};
        int count = 0;
        if (folded) layouts[count++] = {&*folded, width, axes_[0].length};
        if (axes_[0].length % width == 0) layouts[count++] = {&axes_, width};
        layouts[count++] = {&axes_, 1};

        if (call_.needed_bytes != nullptr) {
            for (int i = 0; i < count; ++i) {
                const RunLayout& layout = layouts[i];
                const GroupSharing sharing = share(layout, job_of(layout, functor), *device);
                *call_.needed_bytes = max(*call_.needed_bytes, states_bytes(layout, sharing));
            }
            return {};
        }
        WAVETILE_TRY(tensors_.check_pointers());
        int chosen = 0;
        while (chosen + 1 < count &&
               !layouts[chosen].axes->has_aligned_runs(width, pass_.element_operands)) {
            ++chosen;
        }
        return launch_phases(layouts[chosen], functor, kernels, *device);
    }

private:
    /// One way of cutting the tensors into runs.
    struct RunLayout {
        const JointAxes* axes;
        int width;
        /// See `GroupJob::fold`.
        Long fold = 1;

        bool runs_along() const { return (*axes)[0].side == reduced_side; }
    };

    bool may_split() const {
        return pass_.state_bytes == 0 || call_.needed_bytes != nullptr ||
               call_.workspace.data != nullptr;
    }

    /// Batch norm of small images, channels first, has a group in many short pieces, which start
    /// anywhere. Lanes do better to take each pixel of each channel as a column of its own, and to
    /// leave the merging of a channel's columns to the launch that merges parts.
    std::optional<JointAxes> folded_axes() const {
        constexpr Long short_piece_bytes = 1024;
        // Columns and their parts are counted in 32 bits.
        constexpr Long most_columns = int_max / 64;
        // With fewer, the columns' states would be a large share of the traffic.
        constexpr Long fewest_pieces = 32;
        const int width = pass_.held.width();
        const Long piece = axes_[0].length;
        if (!pass_.folds || !may_split() || axes_.rank() < 3 || axes_[0].side != reduced_side ||
            axes_[1].side != kept_side || axes_[1].length != axes_.size(kept_side) || piece == 0 ||
            axes_.size(reduced_side) / piece < fewest_pieces ||
            piece * axes_[1].length % width != 0 || piece * axes_[1].length > most_columns ||
            (piece % width == 0 && piece * pass_.held.least >= short_piece_bytes)) {
            return std::nullopt;
        }
        return axes_.folded(pass_.element_operands);
    }

    LayerJob job_of(const RunLayout& layout, const FunctorWords& functor) const {
        LayerJob job = layout.axes->job(layout.width, functor);
        for (int i = pass_.element_operands; layout.fold > 1 && i < tensors_.count; ++i) {
            job.operands[i].step = axes_[1].strides[i] * tensors_[i].bytes;
        }
        return job;
    }

    /// Whether the tensors suit `ResidentKernel`. The question of `workspace_bytes` comes with no
    /// tensors, and so is answered for `GroupKernel`, which needs no less.
    bool is_plain(const LayerJob& job) const {
        for (int i = 0; i < pass_.element_operands; ++i) {
            const bool is_late = i >= pass_.held.count && i + 1 < pass_.element_operands;
            const LayerOperand& operand = job.operands[i];
            if (operand.address == 0 ? !is_late : operand.step == 0) return false;
        }
        return true;
    }

    GroupSharing share(const RunLayout& layout, const LayerJob& job, const Device& device) const {
        return share_groups({.groups = job.walks[kept_side].count,
                             .group = job.walks[reduced_side],
                             .width = layout.width,
                             .runs_along = layout.runs_along(),
                             .compute_units = device.compute_units,
                             .may_split = may_split(),
                             .is_folded = layout.fold > 1,
                             .is_plain = is_plain(job)},
                            pass_);
    }

    std::size_t states_bytes(const RunLayout& layout, const GroupSharing& sharing) const {
        const Long parts = sharing.parts * layout.fold;
        return parts == 1 ? 0 : axes_.size(kept_side) * (parts + 1) * pass_.state_bytes;
    }

    Status launch_phases(const RunLayout& layout, const FunctorWords& functor, Kernels kernels,
                         const Device& device) const {
        LayerJob job = job_of(layout, functor);
        const GroupSharing sharing = share(layout, job, device);
        space_slots(job, reduced_side, sharing.spacing);
        const auto kernel = kernels({.is_wide = layout.width > 1,
                                     .runs_along = layout.runs_along(),
                                     .is_resident = sharing.is_resident,
                                     .threads = sharing.threads});
        const auto launch_phase = [&](GroupPhase phase) {
            return launch(kernel, job, sharing, phase, layout.fold);
        };
        if (pass_.state_bytes == 0) return launch_phase(GroupPhase::apply);
        const std::size_t workspace_bytes = states_bytes(layout, sharing);
        if (workspace_bytes == 0) return launch_phase(GroupPhase::whole);

        WAVETILE_TRY(check_workspace(call_.workspace, static_cast<Long>(workspace_bytes)));
        WAVETILE_TRY(launch_phase(GroupPhase::gather));
        GroupSharing finishing;
        finishing.parts = static_cast<int>(sharing.parts * layout.fold);
        finishing.members = lanes_for(finishing.parts, layer_threads);
        WAVETILE_TRY(launch(kernels({.is_wide = false, .runs_along = true}), axes_.job(1, functor),
                            finishing, GroupPhase::finish, /*fold=*/1));
        if (!pass_.rewrites || tensors_[pass_.element_operands - 1].data == nullptr) return {};
        return launch_phase(GroupPhase::apply);
    }

    Status launch(const Result<KernelEntry>& kernel, const LayerJob& tensors,
                  const GroupSharing& sharing, GroupPhase phase, Long fold) const {
        const Long tiles = sharing.tiles(tensors.walks[kept_side].count);
        auto* const states = static_cast<Word*>(call_.workspace.data);
        const Long whole_state_words =
            phase == GroupPhase::whole ? 0 : axes_.size(kept_side) * (pass_.state_bytes / 4);
        const GroupJob job{.tensors = tensors,
                           .phase = phase,
                           .member_bits = std::countr_zero(static_cast<Word>(sharing.members)),
                           .tiles = FastDivisor::of(static_cast<int>(min(tiles, Long{int_max}))),
                           .parts = sharing.parts,
                           .part_length = sharing.part_length,
                           .fold = FastDivisor::of(static_cast<int>(fold)),
                           .whole_states = states,
                           .part_states = states + whole_state_words};
        return launch_layer(kernel, &job, tiles * (phase == GroupPhase::finish ? 1 : sharing.parts),
                            call_.stream);
    }

    const BoundTensors& tensors_;
    JointAxes axes_;
    const PassFacts& pass_;
    const LayerCall& call_;
};

template <class Pass>
inline constexpr PassFacts pass_facts{
    .held = sizes_of(typename Pass::Held{}),
    .element_operands = Pass::Held::count + Pass::Late::count + Pass::Written::count,
    .state_bytes = state_bytes<typename Pass::State>,
    .rewrites = Pass::Written::count > 0,
    .resident_lanes = resident_lanes_of<Pass>,
    .folds = requires { Pass::folds; }};

template <class Kernels, class Pass, int width, bool runs_along>
Result<KernelEntry> group_entry() {
    return plain_entry<Kernels, GroupKernel<Pass, width, runs_along>,
                       group_lds_bytes<Pass, width, runs_along, layer_threads>>();
}

template <class Kernels, class Pass, bool runs_along, int threads = layer_threads>
Result<KernelEntry> resident_entry(int wanted_threads) {
    if constexpr (threads < long_row_threads) {
        if (wanted_threads > threads) {
            return resident_entry<Kernels, Pass, runs_along, long_row_threads>(wanted_threads);
        }
    }
    return Kernels::template entry<ResidentKernel<Pass, runs_along, threads>, threads,
                                   group_lds_bytes<Pass, pass_width<Pass>, runs_along, threads>>();
}

/// The tensors are in the order of the pass's lists, and their shapes are valid.
template <class Kernels, class Pass>
Status run_pass(const Pass& pass, AxisSet reduced, const BoundTensors& tensors,
                const LayerCall& call) {
    const auto kernels = [](GroupVariant variant) {
        constexpr int width = pass_width<Pass>;
        if constexpr (resident_lanes_of<Pass>.along > 0) {
            if (variant.is_resident && variant.runs_along) {
                return resident_entry<Kernels, Pass, true>(variant.threads);
            }
        }
        if constexpr (resident_lanes_of<Pass>.across > 0) {
            if (variant.is_resident) return resident_entry<Kernels, Pass, false>(variant.threads);
        }
        if (variant.is_wide) {
            return variant.runs_along ? group_entry<Kernels, Pass, width, true>()
                                      : group_entry<Kernels, Pass, width, false>();
        }
        return variant.runs_along ? group_entry<Kernels, Pass, 1, true>()
                                  : group_entry<Kernels, Pass, 1, false>();
    };
    return GroupLowering(tensors, reduced, pass_facts<Pass>, call).run(words_of(pass), kernels);
}

/// One over the number of elements in a group.
inline float share_of_group(const TensorShape& shape, AxisSet axes) {
    const Long size = shape.reduced(axes.others(shape.rank)).size();
    return static_cast<float>(1 / static_cast<double>(max<Long>(size, 1)));
}

}  // namespace wavetile::detail
