// Operands that are loaded singly, or repacked for TMA.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup f16_channels_first_kernels([] {
    compile_all_directions<f16, Nchw, 2>();
    compile_convolution<forward, f16, Nchw, 2, Tiling{.multiply = Multiply::fma}>();
});

}  // namespace wavetile::test
