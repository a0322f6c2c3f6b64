// The other two 8-bit formats, and 8-bit outputs.
#include "op/kernels/compile.hpp"

namespace wavetile::test {

const AtStartup other_8_bit_floats_kernels([] {
    compile_gemm<Types<e5m2, e4m3>, RowMajor, RowMajor, RowMajor>();
    compile_gemm<Types<e4m3_fnuz, bf16>, RowMajor, ColumnMajor, RowMajor>();
});

}  // namespace wavetile::test
