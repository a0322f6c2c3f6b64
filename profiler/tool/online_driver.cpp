#include "tool/online_driver.hpp"

#include "wavetile/tune.hpp"

namespace wavetile::profiler {

namespace {

template <Number Input>
Result<AnyPlan> plan_online(const ConvProblem<2>& problem, int algorithm,
                            const PlanOptions& options) {
    const ConvKernel kernel = forward_algorithms[algorithm].kernel;
    const auto operation = OnlineOperation::convolution(
        problem, ConvDirection::forward, kernel.order,
        {.input = number_facts<Input>.name,
         .output = number_facts<DriverOutput<Input>>.name,
         .multiply = kernel.is_dlops ? Multiply::fma : Multiply::matrix_core});
    if (!operation) return operation.status();
    const auto plan = operation->plan(options);
    if (!plan) return plan.status();
    return AnyPlan{
        .workspace_bytes = plan->workspace_bytes(),
        .launches = plan->launches(),
        .candidates = plan->candidates(),
        .run =
            [plan = *plan](const Pointers& pointers, Workspace workspace, Stream stream) {
                return plan.run({pointers.first, pointers.second, pointers.output}, workspace,
                                stream);
            },
        .compilations = plan->compilations()};
}

template <Number... Inputs>
std::vector<Planner<ConvProblem<2>>> online_planners_for() {
    return {{.types = {.input = &reference::element_type<Inputs>,
                       .output = &reference::element_type<DriverOutput<Inputs>>},
             .plan = plan_online<Inputs>}...};
}

}  // namespace

std::vector<Planner<ConvProblem<2>>> online_forward_planners() {
    return online_planners_for<f16, f32, bf16, tf32, f64, i8, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz>();
}

}  // namespace wavetile::profiler
