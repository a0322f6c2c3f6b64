// One kernel for each element type, and so for each matrix instruction of the target.
#include <wavetile/gemm.hpp>

namespace wt = wavetile;

template <class... Ts>
bool multiply_each(const wt::GemmProblem& problem) {
    constexpr wt::Tiling general{.loads = wt::Loads::narrow};
    return (
        wt::Gemm<Ts, wt::RowMajor, wt::RowMajor, wt::RowMajor, general>::run(problem, {}).ok() &&
        ...);
}

template bool multiply_each<wt::f16, wt::bf16, wt::f32, wt::f64, wt::i8, wt::e4m3>(
    const wt::GemmProblem&);
