// Types of 8 bits.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup narrow_types_kernels([] {
    compile_gemm<i8, ColumnMajor, RowMajor, RowMajor>();
    compile_gemm<e4m3, RowMajor, ColumnMajor, RowMajor>();
    compile_gemm<Types<e5m2_fnuz, f32>, RowMajor, RowMajor, RowMajor>();
    compile_convolution<forward, Types<i8, f32>, Nhwc, 2>();
});

}  // namespace wavetile::test
