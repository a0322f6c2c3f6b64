// What every kind of plan can tell its user.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "wavetile/op/plan/describe.hpp"
#include "wavetile/op/plan/plan_state.hpp"

namespace wavetile::detail {

/// `Derived` has `call()`.
template <class Derived>
class PlanBase {
public:
    std::size_t workspace_bytes() const { return state_.strategy.workspace_bytes; }

    /// The GEMM kernel's name.
    std::string instance() const { return name_of(*state_.strategy.kernel); }
    /// What `PlanOptions::solution` must be to get this plan again.
    std::string solution() const { return solution_of(state_.strategy).text(); }
    ChosenBy chosen_by() const { return state_.chosen_by; }

    /// The names of the kernels that the cost model picked from, and picks from again for pointers
    /// that are less aligned than was planned.
    std::vector<std::string> candidates() const { return names_of(state_.kernels); }

    std::vector<LaunchSummary> launches() const {
        return describe(state_.strategy, state_.helpers,
                        PlanState::as_planned(call_of_plan(*this), state_.strategy.options),
                        state_.device);
    }

    /// For `tune/`.
    friend const PlanState& state_of_plan(const PlanBase& plan) { return plan.state_; }
    friend Call call_of_plan(const PlanBase& plan) { return plan.derived_call(); }

private:
    friend Derived;
    explicit PlanBase(PlanState state) : state_(std::move(state)) {}
    Call derived_call() const { return static_cast<const Derived&>(*this).call(); }

    PlanState state_;
};

}  // namespace wavetile::detail
