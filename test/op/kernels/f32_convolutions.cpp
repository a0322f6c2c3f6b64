// With no matrix instruction on NVIDIA.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup f32_convolutions_kernels([] {
    compile_all_directions<f32, Nhwc, 2>();
    compile_convolution<forward, f32, Nchw, 2>();
    compile_convolution<backward_data, f32, Nchw, 2>();
});

}  // namespace wavetile::test
