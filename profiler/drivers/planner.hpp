// The seam between a driver's host code and its kernels, which are compiled in files of their own.
#pragma once

#include <type_traits>

#include "drivers/algorithms.hpp"
#include "host/any_plan.hpp"

namespace wavetile::profiler {

/// 8-bit results would saturate at once, so those inputs give their sums as they are.
template <Number Input>
using DriverOutput =
    std::conditional_t<sizeof(StorageOf<Input>) == 1, SumOf<Input>, StorageOf<Input>>;

/// A family is what one driver computes: its problem, its algorithms and its result's type.
template <ConvDirection family_direction>
struct ConvFamily {
    using Problem = ConvProblem<2>;
    static constexpr ConvDirection direction = family_direction;
    static constexpr int algorithm_count = static_cast<int>(conv_algorithms(direction).size());
    /// As in the original, weight gradients are wide: their long sums would overflow f16.
    template <Number Input>
    using Output = std::conditional_t<direction == ConvDirection::backward_weight, SumOf<Input>,
                                      DriverOutput<Input>>;
};

using ForwardFamily = ConvFamily<ConvDirection::forward>;
using BackwardDataFamily = ConvFamily<ConvDirection::backward_data>;
using BackwardWeightFamily = ConvFamily<ConvDirection::backward_weight>;

struct GemmFamily {
    using Problem = GemmProblem;
    static constexpr int algorithm_count = gemm_algorithm_count;
    template <Number Input>
    using Output = DriverOutput<Input>;
};

template <class Problem>
using PlanFunction = Result<AnyPlan>(const Problem& problem, int algorithm,
                                     const PlanOptions& options);

/// Defined in `kernels.hpp`, and instantiated in files that CMake generates.
template <class Family, Number Input>
Result<AnyPlan> plan_algorithm(const typename Family::Problem& problem, int algorithm,
                               const PlanOptions& options);

}  // namespace wavetile::profiler
