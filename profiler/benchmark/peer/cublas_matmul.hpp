// A GEMM as cuBLAS and cuBLASLt see it.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <map>
#include <string>

#include "benchmark/peer/library.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

inline void check_cublas(cublasStatus_t status, const std::string& doing) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Failure("cuBLASLt failed at " + doing + ": " + cublasLtGetStatusName(status));
}

template <class Handle, class... Parameters>
Shared<Handle> cublas_owned(cublasStatus_t (*create)(Handle*, Parameters...),
                            cublasStatus_t (*destroy)(Handle),
                            std::type_identity_t<Parameters>... arguments) {
    Handle handle = nullptr;
    check_cublas(create(&handle, arguments...), "creating an object");
    return {handle, destroy};
}

/// `setter` is one of the `SetAttribute` functions, which insist on the value's exact size.
template <class Value>
void set_attribute(auto setter, const auto& object, auto name, std::type_identity_t<Value> value) {
    check_cublas(setter(object.get(), name, &value, sizeof(value)),
                 "setting attribute " + std::to_string(name));
}

inline cudaDataType cublas_type(const std::string& name) {
    const std::map<std::string, cudaDataType> types{
        {"f16", CUDA_R_16F},      {"bf16", CUDA_R_16BF},   {"f32", CUDA_R_32F},
        {"tf32", CUDA_R_32F},     {"i8", CUDA_R_8I},       {"i32", CUDA_R_32I},
        {"e4m3", CUDA_R_8F_E4M3}, {"e5m2", CUDA_R_8F_E5M2}};
    if (!types.contains(name)) throw Failure("cuBLASLt is not a peer for " + name);
    return types.at(name);
}

inline cublasComputeType_t compute_type_of(const std::string& input) {
    if (input == "i8") return CUBLAS_COMPUTE_32I;
    return input == "tf32" ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

/// cuBLAS is column-major, so it sees a row-major matrix as the transpose.
struct CublasMatrix {
    CublasMatrix(const GemmProblem::Matrix& matrix, MatrixOrder order, const std::string& type_name)
        : type(cublas_type(type_name)) {
        const bool by_rows = order == MatrixOrder::row_major;
        operation = by_rows ? CUBLAS_OP_N : CUBLAS_OP_T;
        stride = by_rows ? matrix.row_stride : matrix.column_stride;
        is_aligned = stride * element_type_named(type_name).facts.bytes % widest_access_bytes == 0;
        layout = cublas_owned(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type,
                              by_rows ? matrix.columns : matrix.rows,
                              by_rows ? matrix.rows : matrix.columns, stride);
        if (matrix.batch == 1) return;
        set_attribute<std::int32_t>(cublasLtMatrixLayoutSetAttribute, layout,
                                    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                    static_cast<std::int32_t>(matrix.batch));
        set_attribute<std::int64_t>(cublasLtMatrixLayoutSetAttribute, layout,
                                    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                    matrix.batch_stride);
    }

    cudaDataType type;
    /// What gives the transpose of our matrix.
    cublasOperation_t operation;
    Long stride;
    /// The stride is a multiple of 16 bytes, as Hopper's kernels need.
    bool is_aligned;
    Shared<cublasLtMatrixLayout_t> layout;
};

/// The transpose of our product, so cuBLAS's A is our B.
struct Matmul {
    explicit Matmul(const GemmWorkload& gemm)
        : is_integer(gemm.types.input == "i8"),
          writes_sums(gemm.types.output == (is_integer ? "i32" : "f32")),
          compute_type(compute_type_of(gemm.types.input)),
          a(gemm.problem.b(gemm.b_order), gemm.b_order, gemm.types.input),
          b(gemm.problem.a(gemm.a_order), gemm.a_order, gemm.types.input),
          d(gemm.problem.d(MatrixOrder::row_major), MatrixOrder::row_major, gemm.types.output) {
        // Fast accumulation of 8-bit floats stays off, as is the default.
        operation = cublas_owned(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, compute_type,
                                 is_integer ? CUDA_R_32I : CUDA_R_32F);
        set_attribute<std::int32_t>(cublasLtMatmulDescSetAttribute, operation,
                                    CUBLASLT_MATMUL_DESC_TRANSA, a.operation);
        set_attribute<std::int32_t>(cublasLtMatmulDescSetAttribute, operation,
                                    CUBLASLT_MATMUL_DESC_TRANSB, b.operation);
    }

    bool is_aligned() const { return a.is_aligned && b.is_aligned && d.is_aligned; }

    /// In the type of the sums. Zero is the same in both.
    const void* alpha() const {
        static constexpr std::int32_t integer_one = 1;
        static constexpr float real_one = 1;
        return is_integer ? static_cast<const void*>(&integer_one) : &real_one;
    }
    static constexpr float beta = 0;

    bool is_integer;
    /// The output has the type of the sums.
    bool writes_sums;
    cublasComputeType_t compute_type;
    CublasMatrix a, b, d;
    Shared<cublasLtMatmulDesc_t> operation;
};

}  // namespace wavetile::profiler
