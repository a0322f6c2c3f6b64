// Listing and tuning the solutions of an operation that is a C++ type.
#pragma once

#include "wavetile/tune/advisor.hpp"

namespace wavetile {

namespace detail {

template <class Operation, class Returned>
Result<Returned> with_task(const auto& problem, int alignment, auto use) {
    const PlanOptions untuned{
        .split = Split::none, .alignment = alignment, .uses_stored_result = false};
    const auto plan = Operation::plan(problem, untuned);
    if (!plan) return plan.status();
    if (!state_of_plan(*plan).has_advisor()) {
        return Status::unsupported(
            "only a GEMM or a convolution with the default Tiling has solutions to choose from");
    }
    return use(Task{.state = state_of_plan(*plan),
                    .call = PlanState::as_planned(call_of_plan(*plan), untuned)});
}

}  // namespace detail

/// Of the options, only `workspace_limit`, `split`, `parts` and `alignment` matter.
template <class Operation>
Result<Solutions> solutions(const auto& problem, const PlanOptions& options = {}) {
    WAVETILE_TRY(detail::check_options(options));
    return detail::with_task<Operation, Solutions>(
        problem, options.alignment,
        [&](const detail::Task& task) { return detail::solutions_of(task, options); });
}

/// Times the solutions on tensors of its own, and stores the fastest that is right, which `plan`
/// uses from then on. It allocates, compiles and waits.
template <class Operation>
Result<TuneResult> find_fastest(const auto& problem, const TuneOptions& options = {}) {
    return detail::with_task<Operation, TuneResult>(
        problem, options.alignment,
        [&](const detail::Task& task) { return detail::Tuner(task, options).run(); });
}

}  // namespace wavetile
