// The f16 kernels whose instruction counts CI limits, at Composable Kernel's tile sizes.
#include <wavetile/conv.hpp>
#include <wavetile/gemm.hpp>

namespace wt = wavetile;

template <class LayoutOfB>
using Gemm = wt::Gemm<wt::f16, wt::RowMajor, LayoutOfB, wt::RowMajor,
                      wt::Tiling{.m = 256, .n = 128, .k = 32}>;
using Convolution = wt::ConvForward<wt::f16, wt::Nhwc, wt::Tiling{.m = 128, .n = 256, .k = 32}>;

bool run_each() {
    return Convolution::run(wt::ConvProblem<2>{}, {}).ok() &&
           Gemm<wt::RowMajor>::run({}, {}).ok() && Gemm<wt::ColumnMajor>::run({}, {}).ok();
}
