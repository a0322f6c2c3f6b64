// One kernel for each element type and main loop, and so for each matrix instruction of the target;
// and one with the stock epilogues, whose deduced types each compiler must get right.
#include <wavetile/epilogues.hpp>
#include <wavetile/gemm.hpp>

namespace wt = wavetile;

template <wt::Tiling tiling, class... Ts>
bool multiply_each() {
    return (wt::Gemm<Ts, wt::RowMajor, wt::ColumnMajor, wt::RowMajor, tiling>::run({}, {}).ok() &&
            ...);
}

using FusedGemm = wt::Gemm<wt::f16, wt::RowMajor, wt::ColumnMajor, wt::RowMajor,
                           wt::Tiling{.loads = wt::Loads::narrow},
                           wt::Chain<wt::Scale<>, wt::Bias<>, wt::Gelu, wt::Silu, wt::Relu>>;

bool multiply_with_stock_epilogues(const FusedGemm::Tensors& tensors) {
    return FusedGemm::run({}, tensors).ok();
}

bool multiply_every_way() {
    bool all_ran =
        multiply_each<wt::Tiling{.loads = wt::Loads::narrow}, wt::f16, wt::bf16, wt::f32, wt::tf32,
                      wt::f64, wt::i8, wt::e4m3, wt::e5m2, wt::e4m3_fnuz, wt::e5m2_fnuz>();
#if defined(WAVETILE_BACKEND_CUDA)
    all_ran &= multiply_each<wt::Tiling{.m = 128, .n = 128, .main_loop = wt::MainLoop::tma},
                             wt::bf16, wt::tf32, wt::i8, wt::e4m3, wt::e5m2>();
#endif
    return all_ran;
}
