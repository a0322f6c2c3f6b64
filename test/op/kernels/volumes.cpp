// Three dimensions.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup volumes_kernels([] {
    compile_all_directions<bf16, Nhwc, 3>();
    compile_convolution<forward, f16, Nchw, 3>();
});

}  // namespace wavetile::test
