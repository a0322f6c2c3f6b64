// The part of a plan that is the same for every operation, and the hook by which `tune/` gives it
// stored results and online instances.
#pragma once

#include "wavetile/op/check_pointers.hpp"
#include "wavetile/op/epilogue_text.hpp"
#include "wavetile/op/instance/instance_name.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/op/plan/prepared_launches.hpp"
#include "wavetile/op/plan/solution_name.hpp"
#include "wavetile/op/tiling.hpp"
#include "wavetile/runtime/kept_text.hpp"

#if defined(WAVETILE_BACKEND_CUDA)
#include "wavetile/op/plan/repeated_runs.hpp"
#endif

namespace wavetile::detail {

WAVETILE_NOINLINE inline Status check_options(const PlanOptions& options) {
    if (options.parts < 0) {
        return Status::invalid("parts is {}, but must be at least 0", options.parts);
    }
    if (!is_power_of_two(options.alignment)) {
        return Status::invalid("alignment is {}, but must be a power of two", options.alignment);
    }
    if (int{options.instance != nullptr} + int{options.solution != nullptr} +
            int{options.solution_index.has_value()} >
        1) {
        return Status::invalid("only one of instance, solution and solution_index may be set");
    }
    return {};
}

/// All that it takes to compile further kernels for an operation, and to find its stored result.
struct OperationRecord {
    /// From `key_of`. Empty if the operation has only its own kernels.
    std::string problem{};
    /// With the operands in the operation's order.
    OperationTraits traits;
    NumberFacts input{};
    NumberFacts output{};
    EpilogueText epilogue{};
};

struct PlanState;

/// Chooses in place of `PlanState::choose_built_in`. Including `<wavetile/tune.hpp>` sets it.
inline Status (*advisor)(PlanState&, const Call&, const PlanOptions&) = nullptr;

struct PlanState {
    Device device;
    OperationRecord operation;
    /// Those that were compiled into the program.
    KernelList built_in{};
    HelperKernels helpers{};
    /// Those that a run may fall back on, if its pointers are less aligned than was promised.
    KernelList kernels{};
    Strategy strategy{};
    ChosenBy chosen_by = ChosenBy::estimate;
    /// Copies of a plan share these.
    std::shared_ptr<LatestLaunches> latest_launches{};
#if defined(WAVETILE_BACKEND_CUDA)
    /// Null if every run is launched plainly.
    std::shared_ptr<RepeatedRuns> repeated_runs{};
#endif

    bool has_advisor() const { return advisor != nullptr && !operation.problem.empty(); }

    /// The call as the planner saw it: with pointers that have only the promised alignment.
    static Call as_planned(Call call, const PlanOptions& options) {
        for (StridedTensor& tensor : call.tensors) tensor.data = pointer_at(options.alignment);
        return call;
    }

    WAVETILE_NOINLINE Status choose(const Call& call, const PlanOptions& options) {
        WAVETILE_TRY(check_options(options));
        if (has_advisor()) return advisor(*this, as_planned(call, options), options);
        if (options.solution_index || options.on_miss != OnMiss::built_in) {
            return Status::unsupported(
                "solution_index and on_miss need <wavetile/tune.hpp>, and an operation with the "
                "default Tiling");
        }
        return choose_built_in(as_planned(call, options), options);
    }

    WAVETILE_NOINLINE Status choose_built_in(const Call& call, const PlanOptions& options) {
        if (options.instance == nullptr && options.solution == nullptr) {
            return choose_among(built_in, call, options);
        }
        const auto name = name_in(options);
        if (!name) return name.status();
        for (const KernelRecord& kernel : built_in) {
            if (name_of(kernel) == name->instance) {
                return choose_named(kernel, *name, call, options);
            }
        }
        return Status::invalid("this operation has no instance named {}", kept(name->instance));
    }

    /// The options must name an instance or a solution.
    static Result<SolutionName> name_in(const PlanOptions& options) {
        if (options.solution != nullptr) return SolutionName::parse(options.solution);
        return SolutionName{options.instance, options.split, options.parts};
    }

    Status choose_named(const KernelRecord& kernel, const SolutionName& name, const Call& call,
                        PlanOptions options) {
        options.split = name.split;
        options.parts = name.parts;
        chosen_by = ChosenBy::name;
        return choose_among({&kernel, 1}, call, options);
    }

    Status choose_among(const KernelList& offered, const Call& call, const PlanOptions& options) {
        const auto chosen = choose_strategy(offered, call, options, device);
        if (!chosen) return chosen.status();
        kernels = offered;
        adopt(*chosen);
        return {};
    }

    /// The helpers that it needs must be there.
    void adopt(const Strategy& chosen) {
        strategy = chosen;
        // So that a run makes no choice again, and keeps to the workspace whatever its inputs are.
        strategy.options.split = chosen.split;
        strategy.options.parts = chosen.parts;
        strategy.options.workspace_limit = chosen.workspace_bytes;
        latest_launches = std::make_shared<LatestLaunches>();
#if defined(WAVETILE_BACKEND_CUDA)
        const bool records = chosen.options.records_repeats && chosen.launches > 1;
        repeated_runs = records ? std::make_shared<RepeatedRuns>() : nullptr;
#endif
    }

    WAVETILE_NOINLINE Status run(const Call& call, const Workspace& workspace,
                                 Stream stream) const {
        WAVETILE_TRY(check_pointers(call, *strategy.kernel));
        WAVETILE_TRY(check_workspace(workspace, strategy.workspace_bytes));
#if defined(WAVETILE_BACKEND_CUDA)
        if (repeated_runs) {
            return repeated_runs->run(call, workspace.data, stream, [&](LaunchSink sink) {
                return launch(call, workspace, sink);
            });
        }
#endif
        return launch(call, workspace, launching_on(stream));
    }

private:
    WAVETILE_NOINLINE Status launch(const Call& call, const Workspace& workspace,
                                    LaunchSink sink) const {
        if (strategy.options.alignment >= widest_access_bytes &&
            PreparedLaunches::could_serve(call)) {
            const auto prepared = latest_launches->for_call(strategy, helpers, call, device);
            if (!prepared->is_empty()) return prepared->run(call, workspace.data, sink);
        }
        const Long misalignment = (address_of(call.tensors[first_operand].data) |
                                   address_of(call.tensors[second_operand].data)) &
                                  (min(strategy.options.alignment, widest_access_bytes) - 1);
        if (misalignment == 0) {
            return execute(strategy, helpers, call, device, workspace.data, sink);
        }

        // A plan with online kernels has only the helpers that it was going to need.
        const PlanOptions within_workspace{
            .workspace_limit = static_cast<std::size_t>(strategy.workspace_bytes),
            .split = helpers.add_parts.function() != nullptr ? Split::automatic : Split::none};
        const auto other = choose_strategy(kernels, call, within_workspace, device);
        if (!other) return other.status();
        if (other->repacks_any() && helpers.repack[0].function() == nullptr) {
            return Status::unsupported("the operands are not aligned to {} bytes, as was planned",
                                       strategy.options.alignment);
        }
        return execute(*other, helpers, call, device, workspace.data, sink);
    }
};

inline SolutionName solution_of(const Strategy& strategy) {
    return {name_of(*strategy.kernel), strategy.split, strategy.parts};
}

}  // namespace wavetile::detail
