// The headline convolutions' kernels, and the other operand order.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup f16_channels_last_kernels([] {
    compile_all_directions<f16, Nhwc, 2>();
    compile_convolution<backward_data, f16, Nhwc, 2, Tiling{.swap_operands = true}>();
});

}  // namespace wavetile::test
