// Turns a pass over groups into launches.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/op/joint_axes.hpp"
#include "wavetile/op/plan_types.hpp"
#include "wavetile/op/share_groups.hpp"

namespace wavetile::detail {

/// One call of an operation, or the question of how much workspace one would use.
struct LayerCall {
    Workspace workspace{};
    Stream stream = nullptr;
    /// If it is not null, nothing is launched, and this is raised to what a launch would need.
    std::size_t* needed_bytes = nullptr;

    Status check_workspace(std::size_t bytes) const {
        if (workspace.bytes < bytes) {
            return Status::invalid("workspace has {} bytes, but the layer needs {}",
                                   static_cast<Long>(workspace.bytes), static_cast<Long>(bytes));
        }
        if (reinterpret_cast<std::size_t>(workspace.data) % widest_access_bytes == 0) return {};
        return Status::invalid("workspace is not aligned to {} bytes", widest_access_bytes);
    }
};

struct GroupVariant {
    bool is_wide;
    bool runs_along;
    int threads;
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
        const int widest = axes_[0].length % pass_.held.width() == 0 ? pass_.held.width() : 1;
        if (call_.needed_bytes != nullptr) {
            // Which of the two will run depends on the pointers.
            for (const int width : {widest, 1}) {
                const GroupSharing sharing = share(axes_.job(width, functor), width, *device);
                *call_.needed_bytes = max(*call_.needed_bytes, states_bytes(sharing));
            }
            return {};
        }

        WAVETILE_TRY(tensors_.check_pointers());
        const int width = axes_.has_aligned_runs(widest, pass_.element_operands) ? widest : 1;
        LayerJob job = axes_.job(width, functor);
        const GroupSharing sharing = share(job, width, *device);
        space_slots(job, reduced_side, sharing.spacing);
        const auto kernel = kernels({width > 1, runs_along(), sharing.threads});
        if (pass_.state_bytes == 0) return launch(kernel, job, sharing, GroupPhase::apply);
        if (sharing.parts == 1) return launch(kernel, job, sharing, GroupPhase::whole);

        WAVETILE_TRY(call_.check_workspace(states_bytes(sharing)));
        WAVETILE_TRY(launch(kernel, job, sharing, GroupPhase::gather));
        GroupSharing finishing;
        finishing.members = lanes_for(sharing.parts, layer_threads);
        finishing.parts = sharing.parts;
        WAVETILE_TRY(launch(kernels({false, true, layer_threads}), axes_.job(1, functor), finishing,
                            GroupPhase::finish));
        if (!pass_.rewrites || tensors_[pass_.element_operands - 1].data == nullptr) return {};
        return launch(kernel, job, sharing, GroupPhase::apply);
    }

private:
    bool runs_along() const { return axes_[0].side == reduced_side; }

    GroupSharing share(const LayerJob& job, int width, const Device& device) const {
        return share_groups({.groups = job.walks[kept_side].count,
                             .group = job.walks[reduced_side],
                             .width = width,
                             .runs_along = runs_along(),
                             .compute_units = device.compute_units,
                             .may_split = pass_.state_bytes == 0 || call_.needed_bytes != nullptr ||
                                          call_.workspace.data != nullptr},
                            pass_);
    }

    std::size_t states_bytes(const GroupSharing& sharing) const {
        if (sharing.parts == 1) return 0;
        return axes_.size(kept_side) * (sharing.parts + 1) * pass_.state_bytes;
    }

    Status launch(const Result<KernelEntry>& kernel, const LayerJob& tensors,
                  const GroupSharing& sharing, GroupPhase phase) const {
        const Long tiles = sharing.tiles(tensors.walks[kept_side].count);
        const GroupJob job{.tensors = tensors,
                           .phase = phase,
                           .member_bits = std::countr_zero(static_cast<Word>(sharing.members)),
                           .tiles = FastDivisor::of(static_cast<int>(min(tiles, Long{int_max}))),
                           .parts = sharing.parts,
                           .part_length = sharing.part_length,
                           .states = static_cast<Word*>(call_.workspace.data)};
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
    .has_long_rows = requires { Pass::has_long_rows; }};

template <class Kernels, class Pass, int width, bool runs_along, int threads = layer_threads>
Result<KernelEntry> group_entry() {
    constexpr int lds_bytes =
        group_lds_bytes(state_bytes<typename Pass::State>, width, runs_along, threads);
    return Kernels::template entry<GroupKernel<Pass, width, runs_along, threads>, threads,
                                   lds_bytes>();
}

/// The tensors are in the order of the pass's lists, and their shapes are valid.
template <class Kernels, class Pass>
Status run_pass(const Pass& pass, AxisSet reduced, const BoundTensors& tensors,
                const LayerCall& call) {
    const auto kernels = [](GroupVariant variant) {
        constexpr int width = pass_facts<Pass>.held.width();
        if constexpr (pass_facts<Pass>.has_long_rows) {
            if (variant.threads == long_row_threads) {
                return group_entry<Kernels, Pass, width, true, long_row_threads>();
            }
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

/// The members of an operation that has `static Status issue(problem, tensors, LayerCall)`.
template <class Operation, class Problem, class TensorSet>
struct GroupOperation {
    using Tensors = TensorSet;

    /// For the current device. It lets several blocks share a group, and is 0 where that is of no
    /// use.
    static Result<std::size_t> workspace_bytes(const Problem& problem) {
        WAVETILE_TRY(validate(problem));
        std::size_t bytes = 0;
        LayerCall question;
        question.needed_bytes = &bytes;
        WAVETILE_TRY(Operation::issue(problem, Tensors{}, question));
        return bytes;
    }

    static Status run(const Problem& problem, const Tensors& tensors, const Workspace& workspace,
                      Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        return Operation::issue(problem, tensors, {.workspace = workspace, .stream = stream});
    }

    /// With no workspace, a few long groups leave most of the device idle.
    static Status run(const Problem& problem, const Tensors& tensors, Stream stream = nullptr) {
        return run(problem, tensors, Workspace{}, stream);
    }

private:
    friend Operation;
    GroupOperation() = default;
};

}  // namespace wavetile::detail
