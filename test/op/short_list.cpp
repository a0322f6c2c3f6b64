// Three operations that between them have every main loop, both orders of operand, and repacking.
// It is outside `kernels/`, because `operation_test` takes every source there.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup short_list([] {
    compile_convolution<forward, f16, Nchw, 2>();
    compile_convolution<backward_data, f16, Nhwc, 2>();
    compile_gemm<i8, ColumnMajor, RowMajor, ColumnMajor>();
});

}  // namespace wavetile::test
