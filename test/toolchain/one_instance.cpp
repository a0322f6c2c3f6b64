// A user's file with one convolution instance. CI limits the time that it takes to compile.
#include <wavetile/conv.hpp>

namespace wt = wavetile;

wt::Status convolve(const wt::ConvProblem<2>& problem, const wt::f16* x, const wt::f16* w,
                    wt::f16* y, wt::Stream stream) {
    using Conv = wt::ConvForward<wt::f16, wt::Nhwc, wt::Tiling{.m = 256, .n = 128, .k = 32}>;
    return Conv::run(problem, {x, w, y}, stream);
}
