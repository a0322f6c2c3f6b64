// 16-bit matrices in every order.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup half_gemms_kernels([] {
    compile_gemm<f16, RowMajor, RowMajor, RowMajor>();
    compile_gemm<f16, RowMajor, ColumnMajor, RowMajor>();
    compile_gemm<f16, ColumnMajor, RowMajor, RowMajor>();
    compile_gemm<bf16, ColumnMajor, ColumnMajor, ColumnMajor>();
    compile_gemm<Types<bf16, f32>, RowMajor, ColumnMajor, ColumnMajor>();
});

}  // namespace wavetile::test
