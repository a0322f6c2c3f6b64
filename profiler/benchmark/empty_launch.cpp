// The empty kernel. It has a file of its own because it needs the GPU's compiler.
#include "benchmark/empty_launch.hpp"

#include "wavetile/runtime/launch.hpp"

namespace wavetile::profiler {

struct EmptyKernel {
    struct Arguments {};
    static constexpr int threads = 64;
    static constexpr int lds_bytes = 0;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }
    WAVETILE_DEVICE static void run(const Arguments& /*arguments*/, Byte* /*lds*/) {}
};

Status launch_empty_kernel(Stream stream) { return launch<EmptyKernel>({}, 1, stream); }

}  // namespace wavetile::profiler
