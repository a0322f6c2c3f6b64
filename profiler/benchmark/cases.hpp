// The problems that the benchmark times. All are in f16, with f32 sums.
#pragma once

#include <string>
#include <vector>

#include "host/any_plan.hpp"
#include "wavetile/problem/conv_problem.hpp"

namespace wavetile::profiler {

struct ConvCase {
    std::string name;
    ConvDirection direction;
    ChannelOrder order;
    ConvProblem<2> problem;
    Result<AnyPlan> (*plan)(const ConvProblem<2>& problem);
};

std::vector<ConvCase> benchmark_cases();

}  // namespace wavetile::profiler
