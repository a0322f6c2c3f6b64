// Runs a convolution with a fused bias and ReLU, and checks it.
#include <cstdio>
#include <vector>
#include <wavetile/conv.hpp>
#include <wavetile/epilogues.hpp>

namespace wt = wavetile;

namespace {

wt::Result<wt::DeviceBuffer> filled(wt::Long count, float value) {
    const std::vector<wt::f16> host(count, wt::f16(value));
    auto buffer = wt::DeviceBuffer::allocate(host.size() * sizeof(wt::f16));
    if (buffer) WAVETILE_TRY(buffer->upload(host.data(), buffer->bytes()));
    return buffer;
}

wt::Result<float> first_output() {
    const wt::ConvProblem<2> problem{.batch = 2,
                                     .in_channels = 64,
                                     .out_channels = 128,
                                     .input = {15, 15},
                                     .filter = {3, 3},
                                     .stride = {2, 2},
                                     .pad_before = {1, 1},
                                     .pad_after = {1, 1}};
    const auto x = filled(problem.input_tensor(wt::Nhwc::order).size(), 1);
    const auto w = filled(problem.filter_tensor(wt::Nhwc::order).size(), 0.5F);
    const auto bias = filled(problem.out_channels, -28);
    const auto y = filled(problem.output_tensor(wt::Nhwc::order).size(), 0);
    for (const auto* buffer : {&x, &w, &bias, &y}) WAVETILE_TRY(buffer->status());

    using Conv = wt::ConvForward<wt::f16, wt::Nhwc, wt::Tiling{}, wt::Chain<wt::Bias<>, wt::Relu>>;
    WAVETILE_TRY(Conv::run(problem, {.input = x->data<wt::f16>(),
                                     .filter = w->data<wt::f16>(),
                                     .output = y->data<wt::f16>(),
                                     .inputs = {wt::per_channel(bias->data<wt::f16>())}}));
    WAVETILE_TRY(wt::synchronize(nullptr));

    wt::f16 corner{};
    WAVETILE_TRY(y->download(&corner, sizeof(corner)));
    return float{corner};
}

}  // namespace

int main() {
    const auto corner = first_output();
    if (!corner) {
        std::fprintf(stderr, "%s\n", corner.status().message().c_str());
        return 1;
    }
    // Four of the corner's nine taps fall within the image.
    const float expected = 4 * 64 * 0.5F - 28;
    std::printf("the first output is %g, and should be %g\n", *corner, expected);
    return *corner == expected ? 0 : 1;
}
