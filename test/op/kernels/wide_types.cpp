// Types of 32 and 64 bits.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup wide_types_kernels([] {
    compile_gemm<f32, ColumnMajor, RowMajor, RowMajor>();
    compile_gemm<tf32, RowMajor, RowMajor, RowMajor>();
    compile_gemm<f64, RowMajor, RowMajor, ColumnMajor>();
    compile_convolution<backward_data, tf32, Nhwc, 2>();
});

}  // namespace wavetile::test
