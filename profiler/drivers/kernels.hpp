// The library's operation for each algorithm and type. Needs a GPU compiler.
#pragma once

#include <utility>

#include "drivers/planner.hpp"
#include "wavetile/conv.hpp"
#include "wavetile/gemm.hpp"

namespace wavetile::profiler {

/// The common types get the library's whole list of kernels. The others get its one general kernel,
/// which keeps the build short.
template <Number Input>
constexpr Tiling driver_tiling(const ConvKernel& kernel = {}) {
    Tiling tiling{.swap_operands = kernel.swap_operands};
    if (kernel.is_dlops) tiling.multiply = Multiply::fma;
    if (!OneOf<Input, f16, f32>) tiling.loads = Loads::narrow;
    return tiling;
}

template <MatrixOrder order>
using MatrixLayout = std::conditional_t<order == RowMajor::order, RowMajor, ColumnMajor>;

template <class Family, Number Input, int algorithm>
Result<AnyPlan> plan_one(const typename Family::Problem& problem, const PlanOptions& options) {
    using Output = typename Family::template Output<Input>;
    if constexpr (std::is_same_v<Family, GemmFamily>) {
        constexpr GemmOrders orders = gemm_orders(algorithm);
        using Operation = Gemm<Types<Input, Output>, MatrixLayout<orders.a>, MatrixLayout<orders.b>,
                               MatrixLayout<orders.d>, driver_tiling<Input>()>;
        return erased<Input, Output>(Operation::plan(problem, options));
    } else {
        constexpr ConvKernel kernel = conv_algorithms(Family::direction)[algorithm].kernel;
        using Layout = std::conditional_t<kernel.order == Nchw::order, Nchw, Nhwc>;
        using Operation = Convolution<Family::direction, Types<Input, Output>, Layout,
                                      driver_tiling<Input>(kernel)>;
        return erased<Input, Output>(Operation::plan(problem, options));
    }
}

template <class Family, Number Input, int... algorithms>
constexpr auto planners_by_algorithm(std::integer_sequence<int, algorithms...> /*numbers*/) {
    return std::array{&plan_one<Family, Input, algorithms>...};
}

template <class Family, Number Input>
Result<AnyPlan> plan_algorithm(const typename Family::Problem& problem, int algorithm,
                               const PlanOptions& options) {
    const auto planners = planners_by_algorithm<Family, Input>(
        std::make_integer_sequence<int, Family::algorithm_count>{});
    return planners[algorithm](problem, options);
}

}  // namespace wavetile::profiler
