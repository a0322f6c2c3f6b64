// Online convolutions as cases for the harness.
#pragma once

#include "op/harness.hpp"
#include "wavetile/tune.hpp"

namespace wavetile::test {

struct Fusion {
    OnlineEpilogue epilogue;
    Array<OnlineInput, max_epilogue_inputs> inputs;
    reference::HostEpilogue on_host;
};

/// The case has no `run`, since an online operation is always planned.
template <int rank>
Case online_convolution(const ConvProblem<3>& wide, ConvDirection direction,
                        const reference::ElementType& type, const Fusion& fusion = {},
                        ChannelOrder order = Nhwc::order) {
    const ConvProblem<rank> problem = narrowed<rank>(wide);
    const OnlineOperation operation = require(OnlineOperation::convolution(
        problem, direction, order, {type.facts.name, type.facts.name, fusion.epilogue}));
    const auto plan_with =
        [operation, inputs = fusion.inputs](const PlanOptions& options) -> Result<CasePlan> {
        const auto plan = operation.plan(options);
        if (!plan) return plan.status();
        const Runner run = [plan = *plan, inputs](const Pointers& pointers, Workspace workspace,
                                                  Stream stream) {
            return plan.run({pointers.first, pointers.second, pointers.output, inputs}, workspace,
                            stream);
        };
        return CasePlan{plan->workspace_bytes(), plan->instance(), plan->launches(), run};
    };
    return {.description = describe(wide),
            .input_type = &type,
            .output_type = &type,
            .definition = [=] { return reference::convolution(problem, direction, order); },
            .plan = plan_with,
            .run = {},
            .epilogue = fusion.on_host};
}

}  // namespace wavetile::test
