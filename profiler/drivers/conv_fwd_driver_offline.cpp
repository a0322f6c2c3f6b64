// Runs, times and verifies one forward convolution.
#include "drivers/drivers.hpp"

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    using Family = profiler::ForwardFamily;
    return profiler::run_conv_driver(Family::direction, profiler::all_planners<Family>(),
                                     profiler::Words(argv, argc));
}
