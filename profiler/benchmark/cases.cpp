// The list of problems, and with it the kernels that they need.
#include "benchmark/cases.hpp"

#include "wavetile/conv.hpp"

namespace wavetile::profiler {

namespace {

/// The library's default operation, which is what the drivers' headline algorithms run.
template <ConvDirection direction, class Layout>
ConvCase conv_case(const char* name, const ConvProblem<2>& sizes) {
    return {.name = name,
            .direction = direction,
            .order = Layout::order,
            .problem = sizes,
            .plan = [](const ConvProblem<2>& problem) {
                return erased<f16, f16>(Convolution<direction, f16, Layout>::plan(problem));
            }};
}

/// A 3x3 filter over square images with one pixel of padding.
struct Layer {
    Long batch;
    Long in_channels;
    Long out_channels;
    Long side;
    Long stride = 1;
};

ConvProblem<2> problem_of(const Layer& layer) {
    return {.batch = layer.batch,
            .in_channels = layer.in_channels,
            .out_channels = layer.out_channels,
            .input = {layer.side, layer.side},
            .filter = {3, 3},
            .stride = {layer.stride, layer.stride},
            .pad_before = {1, 1},
            .pad_after = {1, 1}};
}

}  // namespace

std::vector<ConvCase> benchmark_cases() {
    const auto strided = problem_of(
        {.batch = 128, .in_channels = 192, .out_channels = 256, .side = 71, .stride = 2});
    const auto widening =
        problem_of({.batch = 256, .in_channels = 256, .out_channels = 1024, .side = 14});
    const auto narrowing =
        problem_of({.batch = 256, .in_channels = 1024, .out_channels = 256, .side = 14});
    return {
        conv_case<ConvDirection::forward, Nchw>("headline/1/fwd_nchw_71x71", strided),
        conv_case<ConvDirection::forward, Nchw>("headline/2/fwd_nchw_14x14", widening),
        conv_case<ConvDirection::forward, Nhwc>("headline/3/fwd_nhwc_71x71", strided),
        conv_case<ConvDirection::forward, Nhwc>("headline/4/fwd_nhwc_14x14", widening),
        conv_case<ConvDirection::backward_data, Nhwc>("headline/5/bwd_nhwc_14x14", narrowing),
    };
}

}  // namespace wavetile::profiler
