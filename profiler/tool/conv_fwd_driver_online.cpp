// Compiles a forward convolution's kernel, then runs, times and verifies it.
#include "tool/online_driver.hpp"

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    return profiler::run_online_conv_driver(profiler::online_forward_planners(),
                                            profiler::Words(argv, argc));
}
