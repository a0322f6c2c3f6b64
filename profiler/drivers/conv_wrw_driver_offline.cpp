// Runs, times and verifies one backward-weight convolution.
#include "drivers/drivers.hpp"

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    using Family = profiler::BackwardWeightFamily;
    return profiler::run_conv_driver(Family::direction, profiler::all_planners<Family>(),
                                     profiler::Words(argv, argc));
}
