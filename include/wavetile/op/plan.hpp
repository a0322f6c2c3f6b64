// Plan once, run often.
#pragma once

#include "wavetile/kernel/add_parts.hpp"
#include "wavetile/kernel/repack.hpp"
#include "wavetile/op/operation.hpp"
#include "wavetile/op/plan_state.hpp"

namespace wavetile {

namespace detail {

template <class Recipe>
constexpr HelperKernels helpers_of() {
    HelperKernels helpers{.add_parts = entry_of<AddParts<typename Recipe::Extras>>(), .repack = {}};
    if constexpr (KernelTable<Recipe>::uses_tma()) {
        using Bits = UnsignedOfSize<number_facts<typename Recipe::Input>.bytes>;
        helpers.repack = {entry_of<Repack<Bits, MatrixOrder::row_major, 32>>(),
                          entry_of<Repack<Bits, MatrixOrder::column_major, 32>>()};
    }
    return helpers;
}

template <class Recipe>
std::vector<std::string> instance_names() {
    const auto device = backend::current_device();
    if (!device) return {};
    const auto kernels = KernelTable<Recipe>::for_device(*device);
    return names_of(kernels ? *kernels : KernelList{});
}

}  // namespace detail

/// A problem with its kernel chosen. It owns no device memory, is cheap to copy, and may be run
/// from many threads at once, each with its own workspace.
template <class Recipe, class Described, class Tensors>
class Plan {
public:
    static Result<Plan> make(const Described& described, const PlanOptions& options) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const auto kernels = detail::KernelTable<Recipe>::for_device(*device);
        if (!kernels) return kernels.status();
        Plan plan(described, {.device = *device,
                              .kernels = *kernels,
                              .helpers = detail::helpers_of<Recipe>(),
                              .strategy = {}});
        WAVETILE_TRY(plan.state_.choose(plan.call(), options));
        return plan;
    }

    std::size_t workspace_bytes() const { return state_.strategy.workspace_bytes; }

    /// The GEMM kernel's name.
    std::string instance() const { return detail::name_of(*state_.strategy.kernel); }

    /// The names of the kernels that it was picked from.
    std::vector<std::string> candidates() const { return detail::names_of(state_.kernels); }

    std::vector<LaunchSummary> launches() const {
        return detail::describe(state_.strategy, state_.helpers, state_.as_planned(call()),
                                state_.device);
    }

    /// Only launches: it does not allocate or wait.
    Status run(const Tensors& tensors, const Workspace& workspace = {},
               Stream stream = nullptr) const {
        const auto binding = Recipe::binding(described_, tensors);
        detail::Call bound = call();
        detail::bind(bound, binding);
        return state_.run(bound, workspace, stream);
    }

private:
    Plan(const Described& described, const detail::PlanState& state)
        : described_(described), state_(state) {}
    detail::Call call() const { return detail::call_of<Recipe>(described_); }

    Described described_;
    detail::PlanState state_;
};

}  // namespace wavetile
