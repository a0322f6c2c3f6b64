// cuBLASLt's candidates for a GEMM: what its heuristic offers, variations, and cuBLAS's own choice.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdint>
#include <map>
#include <set>

#include "benchmark/peer/library.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

namespace {

void check_cublas(cublasStatus_t status, const std::string& doing) {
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

cudaDataType cublas_type(const std::string& name) {
    const std::map<std::string, cudaDataType> types{
        {"f16", CUDA_R_16F},      {"bf16", CUDA_R_16BF},   {"f32", CUDA_R_32F},
        {"tf32", CUDA_R_32F},     {"i8", CUDA_R_8I},       {"i32", CUDA_R_32I},
        {"e4m3", CUDA_R_8F_E4M3}, {"e5m2", CUDA_R_8F_E5M2}};
    if (!types.contains(name)) throw Failure("cuBLASLt is not a peer for " + name);
    return types.at(name);
}

cublasComputeType_t compute_type_of(const std::string& input) {
    if (input == "i8") return CUBLAS_COMPUTE_32I;
    return input == "tf32" ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

/// What makes the transpose of a matrix that is stored in this order.
cublasOperation_t operation_on(MatrixOrder order) {
    return order == MatrixOrder::row_major ? CUBLAS_OP_N : CUBLAS_OP_T;
}

Long leading_stride(const GemmProblem::Matrix& matrix, MatrixOrder order) {
    return order == MatrixOrder::row_major ? matrix.row_stride : matrix.column_stride;
}

/// cuBLASLt is column-major, so it sees a row-major matrix as the transpose.
Shared<cublasLtMatrixLayout_t> stored_layout(const GemmProblem::Matrix& matrix, MatrixOrder order,
                                             const std::string& type) {
    const bool by_rows = order == MatrixOrder::row_major;
    auto layout =
        cublas_owned(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, cublas_type(type),
                     by_rows ? matrix.columns : matrix.rows, by_rows ? matrix.rows : matrix.columns,
                     leading_stride(matrix, order));
    if (matrix.batch > 1) {
        set_attribute<std::int32_t>(cublasLtMatrixLayoutSetAttribute, layout,
                                    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                    static_cast<std::int32_t>(matrix.batch));
        set_attribute<std::int64_t>(cublasLtMatrixLayoutSetAttribute, layout,
                                    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                    matrix.batch_stride);
    }
    return layout;
}

/// The transpose of our product, so cuBLASLt's A is our B.
struct Matmul {
    explicit Matmul(const GemmWorkload& gemm)
        : is_integer(gemm.types.input == "i8"),
          writes_sums(gemm.types.output == (is_integer ? "i32" : "f32")),
          compute_type(compute_type_of(gemm.types.input)),
          a(stored_layout(gemm.problem.b(gemm.b_order), gemm.b_order, gemm.types.input)),
          b(stored_layout(gemm.problem.a(gemm.a_order), gemm.a_order, gemm.types.input)),
          d(stored_layout(gemm.problem.d(MatrixOrder::row_major), MatrixOrder::row_major,
                          gemm.types.output)) {
        // Fast accumulation of 8-bit floats stays off, as is the default.
        operation = cublas_owned(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, compute_type,
                                 is_integer ? CUDA_R_32I : CUDA_R_32F);
        const auto transpose = [&](cublasLtMatmulDescAttributes_t name, MatrixOrder order) {
            set_attribute<std::int32_t>(cublasLtMatmulDescSetAttribute, operation, name,
                                        operation_on(order));
        };
        transpose(CUBLASLT_MATMUL_DESC_TRANSA, gemm.b_order);
        transpose(CUBLASLT_MATMUL_DESC_TRANSB, gemm.a_order);
    }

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
    Shared<cublasLtMatrixLayout_t> a, b, d;
    Shared<cublasLtMatmulDesc_t> operation;
};

/// A setting that an algorithm does not have reads as 0.
template <class Value>
std::string setting(const cublasLtMatmulAlgo_t& algorithm,
                    cublasLtMatmulAlgoConfigAttributes_t name) {
    Value value = 0;
    std::size_t written = 0;
    cublasLtMatmulAlgoConfigGetAttribute(&algorithm, name, &value, sizeof(value), &written);
    return std::to_string(value);
}

std::string algorithm_name(const cublasLtMatmulAlgo_t& algorithm) {
    return "algorithm " + setting<std::int32_t>(algorithm, CUBLASLT_ALGO_CONFIG_ID) + " tile " +
           setting<std::uint32_t>(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID) + " stages " +
           setting<std::uint32_t>(algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID) + " cluster " +
           setting<std::uint16_t>(algorithm, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID) + " split " +
           setting<std::int32_t>(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM) + " swizzle " +
           setting<std::uint32_t>(algorithm, CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING) + " option " +
           setting<std::uint32_t>(algorithm, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION);
}

/// The values that an algorithm lists under a capability, or else 0, which means none.
std::vector<std::uint32_t> capability(const cublasLtMatmulAlgo_t& algorithm,
                                      cublasLtMatmulAlgoCapAttributes_t name) {
    std::size_t bytes = 0;
    cublasLtMatmulAlgoCapGetAttribute(&algorithm, name, nullptr, 0, &bytes);
    if (bytes == 0) return {0};
    std::vector<std::uint32_t> values(bytes / sizeof(std::uint32_t));
    check_cublas(cublasLtMatmulAlgoCapGetAttribute(&algorithm, name, values.data(), bytes, &bytes),
                 "reading capability " + std::to_string(name));
    return values;
}

/// An algorithm with each of its tiles, stages and orders of blocks. Not all of them exist.
std::vector<cublasLtMatmulAlgo_t> variations_of(cublasLtMatmulAlgo_t algorithm) {
    const auto set = [&](cublasLtMatmulAlgoConfigAttributes_t name, std::uint32_t value) {
        return cublasLtMatmulAlgoConfigSetAttribute(&algorithm, name, &value, sizeof(value)) ==
               CUBLAS_STATUS_SUCCESS;
    };
    std::vector<cublasLtMatmulAlgo_t> all;
    for (const std::uint32_t tile : capability(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS)) {
        for (const std::uint32_t stages : capability(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS)) {
            for (const std::uint32_t swizzle : {0, 1}) {
                if (set(CUBLASLT_ALGO_CONFIG_TILE_ID, tile) &&
                    set(CUBLASLT_ALGO_CONFIG_STAGES_ID, stages) &&
                    set(CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING, swizzle)) {
                    all.push_back(algorithm);
                }
            }
        }
    }
    return all;
}

/// Whether every row of every matrix starts on a multiple of 16 bytes, as Hopper's kernels need.
bool is_aligned(const GemmWorkload& gemm) {
    const auto has_aligned_rows = [](Long stride, const std::string& type) {
        return stride * element_type_named(type).facts.bytes % widest_access_bytes == 0;
    };
    const GemmProblem& problem = gemm.problem;
    return has_aligned_rows(leading_stride(problem.a(gemm.a_order), gemm.a_order),
                            gemm.types.input) &&
           has_aligned_rows(leading_stride(problem.b(gemm.b_order), gemm.b_order),
                            gemm.types.input) &&
           has_aligned_rows(problem.d(MatrixOrder::row_major).row_stride, gemm.types.output);
}

class CublasLt final : public VendorLibrary {
public:
    explicit CublasLt(Stream stream)
        : stream_(stream),
          handle_(cublas_owned(cublasLtCreate, cublasLtDestroy)),
          blas_(cublas_owned(cublasCreate, cublasDestroy)) {
        check_cublas(cublasSetStream(blas_.get(), stream), "setting the stream");
        check_cublas(
            cublasSetMathMode(blas_.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
            "setting the math mode");
    }

    std::vector<Candidate> candidates(const Problem& problem, const ProblemTensors& tensors,
                                      Workspace workspace) const override {
        // NVIDIA recommends 32 MiB.
        workspace.bytes = min(workspace.bytes, std::size_t{1} << 30);
        const Matmul matmul(*problem.gemm());
        std::vector<Candidate> all;
        std::vector<cublasLtMatmulAlgo_t> algorithms = suggestions(matmul, workspace.bytes);
        // The older kernels that take such a problem are few enough to try in all their forms.
        if (!is_aligned(*problem.gemm())) algorithms = with_variations(matmul, algorithms);
        for (const cublasLtMatmulAlgo_t& algorithm : algorithms) {
            const auto call = [this, matmul, tensors, workspace, algorithm] {
                check_cublas(
                    cublasLtMatmul(handle_.get(), matmul.operation.get(), matmul.alpha(),
                                   tensors.second.device, matmul.a.get(), tensors.first.device,
                                   matmul.b.get(), &Matmul::beta, tensors.output, matmul.d.get(),
                                   tensors.output, matmul.d.get(), &algorithm, workspace.data,
                                   workspace.bytes, stream_),
                    "running an algorithm");
            };
            all.push_back({.name = algorithm_name(algorithm),
                           .prepare = [call](int /*thread*/) -> Call { return call; }});
        }
        const auto prepare = [call = blas_call(*problem.gemm(), matmul, tensors, workspace)](
                                 int /*thread*/) { return call; };
        all.push_back({.name = "cublasGemmEx", .prepare = prepare});
        return all;
    }

private:
    /// What most programs call. It can choose a kernel that the heuristic does not offer.
    Call blas_call(const GemmWorkload& gemm, const Matmul& matmul, const ProblemTensors& tensors,
                   Workspace workspace) const {
        const GemmProblem::Matrix a = gemm.problem.b(gemm.b_order);
        const GemmProblem::Matrix b = gemm.problem.a(gemm.a_order);
        const GemmProblem::Matrix d = gemm.problem.d(MatrixOrder::row_major);
        const cudaDataType input = cublas_type(gemm.types.input);
        const cudaDataType output = cublas_type(gemm.types.output);
        return [=, handle = blas_.get(), a_order = gemm.b_order, b_order = gemm.a_order] {
            if (d.batch > 1) throw Failure("cublasGemmEx takes no batch");
            check_cublas(cublasSetWorkspace(handle, workspace.data, workspace.bytes),
                         "setting the workspace");
            check_cublas(
                cublasGemmEx_64(handle, operation_on(a_order), operation_on(b_order), d.columns,
                                d.rows, b.columns, matmul.alpha(), tensors.second.device, input,
                                leading_stride(a, a_order), tensors.first.device, input,
                                leading_stride(b, b_order), &Matmul::beta, tensors.output, output,
                                d.row_stride, matmul.compute_type, CUBLAS_GEMM_DEFAULT),
                "running cublasGemmEx");
        };
    }

    std::vector<cublasLtMatmulAlgo_t> suggestions(const Matmul& matmul,
                                                  std::size_t workspace_bytes) const {
        const auto preference =
            cublas_owned(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
        set_attribute<std::uint64_t>(cublasLtMatmulPreferenceSetAttribute, preference,
                                     CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
        // The other schemes round a split reduction's parts to the output's type.
        set_attribute<std::uint32_t>(cublasLtMatmulPreferenceSetAttribute, preference,
                                     CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                                     matmul.writes_sums ? CUBLASLT_REDUCTION_SCHEME_MASK
                                                        : CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
        constexpr int most = 100;
        std::vector<cublasLtMatmulHeuristicResult_t> found(most);
        int count = 0;
        check_cublas(
            cublasLtMatmulAlgoGetHeuristic(handle_.get(), matmul.operation.get(), matmul.a.get(),
                                           matmul.b.get(), matmul.d.get(), matmul.d.get(),
                                           preference.get(), most, found.data(), &count),
            "asking its heuristic");
        found.resize(count);
        std::vector<cublasLtMatmulAlgo_t> algorithms;
        for (const cublasLtMatmulHeuristicResult_t& result : found) {
            if (result.state == CUBLAS_STATUS_SUCCESS) algorithms.push_back(result.algo);
        }
        return algorithms;
    }

    /// `suggested`, and then each other form of them that takes the problem.
    std::vector<cublasLtMatmulAlgo_t> with_variations(
        const Matmul& matmul, const std::vector<cublasLtMatmulAlgo_t>& suggested) const {
        std::vector<cublasLtMatmulAlgo_t> all = suggested;
        std::set<std::string> names;
        for (const cublasLtMatmulAlgo_t& algorithm : suggested) {
            names.insert(algorithm_name(algorithm));
        }
        for (const cublasLtMatmulAlgo_t& algorithm : suggested) {
            for (const cublasLtMatmulAlgo_t& variation : variations_of(algorithm)) {
                if (!names.insert(algorithm_name(variation)).second) continue;
                cublasLtMatmulHeuristicResult_t result{};
                const cublasStatus_t status = cublasLtMatmulAlgoCheck(
                    handle_.get(), matmul.operation.get(), matmul.a.get(), matmul.b.get(),
                    matmul.d.get(), matmul.d.get(), &variation, &result);
                if (status == CUBLAS_STATUS_SUCCESS) all.push_back(variation);
            }
        }
        return all;
    }

    Stream stream_;
    Shared<cublasLtHandle_t> handle_;
    Shared<cublasHandle_t> blas_;
};

}  // namespace

std::string cublaslt_version() { return "cuBLASLt " + std::to_string(cublasLtGetVersion()); }

std::unique_ptr<VendorLibrary> open_cublaslt(Stream stream) {
    return std::make_unique<CublasLt>(stream);
}

}  // namespace wavetile::profiler
