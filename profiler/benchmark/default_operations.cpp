// The headline problems for the typed default operations, and with them the kernels that they need.
#include "benchmark/default_operations.hpp"

#include "benchmark/square_layer.hpp"
#include "wavetile/conv.hpp"

namespace wavetile::profiler {

namespace {

/// The library's default operation, which is what the drivers' headline algorithms run.
template <ConvDirection direction, class Layout>
ConvCase conv_case(const ConvProblem<2>& sizes) {
    return {.direction = direction,
            .order = Layout::order,
            .problem = sizes,
            .plan = [](const ConvProblem<2>& problem) {
                // The program has the tuner, which would otherwise offer its stored results.
                return erased<f16, f16>(Convolution<direction, f16, Layout>::plan(
                    problem, {.uses_stored_result = false}));
            }};
}

}  // namespace

std::vector<ConvCase> default_operation_cases() {
    const auto strided = problem_of(
        {.batch = 128, .in_channels = 192, .out_channels = 256, .side = 71, .stride = 2});
    const auto widening =
        problem_of({.batch = 256, .in_channels = 256, .out_channels = 1024, .side = 14});
    const auto narrowing =
        problem_of({.batch = 256, .in_channels = 1024, .out_channels = 256, .side = 14});
    return {
        conv_case<ConvDirection::forward, Nchw>(strided),
        conv_case<ConvDirection::forward, Nchw>(widening),
        conv_case<ConvDirection::forward, Nhwc>(strided),
        conv_case<ConvDirection::forward, Nhwc>(widening),
        conv_case<ConvDirection::backward_data, Nhwc>(narrowing),
    };
}

}  // namespace wavetile::profiler
