// Reductions over any axes.
#pragma once

#include "wavetile/kernel/layer/reduce_pass.hpp"
#include "wavetile/op/layer/lower_groups.hpp"
#include "wavetile/problem/group_problems.hpp"

namespace wavetile {

/// It works in `float`. An empty group gives 0, 1, an infinity, or for the mean NaN.
template <LayerNumber Input, LayerNumber Output = Input, class Kernels = BuiltIn>
struct Reduce : detail::GroupOperation<Reduce<Input, Output, Kernels>, ReduceProblem,
                                       InputAndOutput<Input, Output>> {
private:
    friend typename Reduce::GroupOperation;

    static Status issue(const ReduceProblem& problem, const InputAndOutput<Input, Output>& tensors,
                        const detail::LayerCall& call) {
        AxisSet axes;
        Long count = 1;
        for (int axis = 0; axis < problem.input.rank; ++axis) {
            if (problem.output.lengths[axis] != 1) continue;
            axes.add(axis);
            count *= problem.input.lengths[axis];
        }
        return detail::run_pass<Kernels>(
            detail::ReducePass<Input, Output>{problem.reduction, static_cast<float>(count)}, axes,
            {detail::reading("x", tensors.x, problem.input),
             detail::writing("y", tensors.y, problem.output)},
            call);
    }
};

}  // namespace wavetile
