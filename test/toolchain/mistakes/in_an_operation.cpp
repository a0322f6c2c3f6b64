// Common mistakes in using an operation. check_mistakes.sh says how they are marked.
#include <wavetile/gemm.hpp>

namespace wt = wavetile;

#if defined(UNEVEN_TILE)  // a Tiling's m and n must split among at most 1024 threads' waves
constexpr wt::Tiling tiling{.m = 100, .n = 64};
#elif defined(LARGE_TILE)  // a Tiling's tiles must fit in the target's LDS
constexpr wt::Tiling tiling{.m = 256, .n = 128, .k = 512};
#else
constexpr wt::Tiling tiling{.m = 64, .n = 64};
#endif

#if defined(UNKNOWN_TYPE)  // must be one of wavetile's number types
using Element = short;
#else
using Element = wt::f16;
#endif

struct Epilogue {
#if defined(EPILOGUE_WITH_NO_SUM)  // an epilogue must have a const call operator that takes the sum
    WAVETILE_DEVICE float operator()() const { return 0; }
#elif defined(EPILOGUE_NOT_CONST)  // an epilogue must have a const call operator that takes the sum
    WAVETILE_DEVICE float operator()(float sum) { return sum; }
#elif defined(EPILOGUE_WITH_NO_RESULT)  // an epilogue must return the number to store
    WAVETILE_DEVICE void operator()(float /*sum*/) const {}
#else
    WAVETILE_DEVICE float operator()(float sum) const { return sum; }
#endif
};

wt::Status multiply(wt::Stream stream) {
    using Gemm = wt::Gemm<Element, wt::RowMajor, wt::RowMajor, wt::RowMajor, tiling, Epilogue>;
#if defined(STREAM_AS_WORKSPACE)  // this function takes a workspace before the stream
    return Gemm::plan({})->run({}, stream);
#else
    return Gemm::run({}, {}, stream);
#endif
}
