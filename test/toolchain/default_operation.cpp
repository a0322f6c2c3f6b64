// A user's file in which the library picks the kernel. CI limits the time that it takes to compile.
#include <wavetile/conv.hpp>

namespace wt = wavetile;

wt::Status convolve(const wt::ConvProblem<2>& problem, const wt::f16* x, const wt::f16* w,
                    wt::f16* y, wt::Stream stream) {
    return wt::ConvForward<wt::f16, wt::Nhwc>::run(problem, {x, w, y}, stream);
}
