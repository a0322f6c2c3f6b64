// A user's program that knows nothing of tuning. It prints the solution that it would run.
#include <cstdio>
#include <wavetile/gemm.hpp>

namespace wt = wavetile;

int main() {
    const auto plan =
        wt::Gemm<wt::f16, wt::RowMajor, wt::ColumnMajor>::plan({.m = 37, .n = 21, .k = 19});
    if (!plan) return 1;
    const bool is_stored = plan->chosen_by() == wt::ChosenBy::stored_result;
    std::printf("%s: %s\n", is_stored ? "stored" : "guessed", plan->solution().c_str());
}
