// The problems that run through the typed default operations. All are in f16, with f32 sums.
#pragma once

#include <vector>

#include "host/any_plan.hpp"
#include "wavetile/problem/conv_problem.hpp"

namespace wavetile::profiler {

struct ConvCase {
    ConvDirection direction;
    ChannelOrder order;
    ConvProblem<2> problem;
    Result<AnyPlan> (*plan)(const ConvProblem<2>& problem);
};

/// Only a GPU build has it.
std::vector<ConvCase> default_operation_cases();

}  // namespace wavetile::profiler
