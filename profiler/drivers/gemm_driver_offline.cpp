// Runs, times and verifies one matrix product.
#include "drivers/drivers.hpp"

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    return profiler::run_gemm_driver(profiler::all_planners<profiler::GemmFamily>(),
                                     profiler::Words(argv, argc));
}
