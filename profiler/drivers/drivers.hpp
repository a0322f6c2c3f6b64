// The drivers' entry points. Each is given its kernels, so that a program links only its own.
#pragma once

#include <string>
#include <vector>

#include "drivers/planner.hpp"
#include "host/failure.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

/// One choice of `--type`.
template <class Problem>
struct Planner {
    TensorTypes types;
    PlanFunction<Problem>* plan;
};

template <class Family, Number... Inputs>
std::vector<Planner<typename Family::Problem>> planners_for() {
    return {
        {.types = {.input = &reference::element_type<Inputs>,
                   .output = &reference::element_type<typename Family::template Output<Inputs>>},
         .plan = plan_algorithm<Family, Inputs>}...};
}

/// The first is the default. The list comes from CMakeLists.txt.
template <class Family>
auto all_planners() {
    return planners_for<Family, WAVETILE_DRIVER_TYPES>();
}

template <class Problem>
std::vector<std::string> type_names(const std::vector<Planner<Problem>>& planners) {
    std::vector<std::string> names;
    names.reserve(planners.size());
    for (const auto& planner : planners) names.emplace_back(planner.types.input->facts.name);
    return names;
}

/// These give the exit status.
int run_conv_driver(ConvDirection direction, const std::vector<Planner<ConvProblem<2>>>& planners,
                    Words words);
int run_online_conv_driver(const std::vector<Planner<ConvProblem<2>>>& planners, Words words);
int run_gemm_driver(const std::vector<Planner<GemmProblem>>& planners, Words words);

}  // namespace wavetile::profiler
