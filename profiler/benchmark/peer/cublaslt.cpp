// cuBLASLt's candidates for a GEMM: what its heuristic offers, variations, and cuBLAS's own choice.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdint>
#include <set>
#include <utility>

#include "benchmark/peer/cublas_matmul.hpp"

namespace wavetile::profiler {

namespace {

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

/// None of cuBLAS's candidates needs preparing.
Candidate ready(const std::string& name, Call call) {
    return {.name = name, .prepare = [call = std::move(call)](int /*thread*/) { return call; }};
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
        if (!matmul.is_aligned()) algorithms = with_variations(matmul, algorithms);
        for (const cublasLtMatmulAlgo_t& algorithm : algorithms) {
            const auto call = [this, matmul, tensors, workspace, algorithm] {
                check_cublas(cublasLtMatmul(handle_.get(), matmul.operation.get(), matmul.alpha(),
                                            tensors.second.device, matmul.a.layout.get(),
                                            tensors.first.device, matmul.b.layout.get(),
                                            &Matmul::beta, tensors.output, matmul.d.layout.get(),
                                            tensors.output, matmul.d.layout.get(), &algorithm,
                                            workspace.data, workspace.bytes, stream_),
                             "running an algorithm");
            };
            all.push_back(ready(algorithm_name(algorithm), call));
        }
        const GemmProblem& sizes = problem.gemm()->problem;
        if (sizes.batch == 1) {
            all.push_back(ready("cublasGemmEx", blas_call(sizes, matmul, tensors, workspace)));
        }
        return all;
    }

private:
    /// What most programs call. It can choose a kernel that the heuristic does not offer.
    Call blas_call(const GemmProblem& sizes, const Matmul& matmul, const ProblemTensors& tensors,
                   Workspace workspace) const {
        return [=, handle = blas_.get()] {
            check_cublas(cublasSetWorkspace(handle, workspace.data, workspace.bytes),
                         "setting the workspace");
            check_cublas(
                cublasGemmEx_64(handle, matmul.a.operation, matmul.b.operation, sizes.n, sizes.m,
                                sizes.k, matmul.alpha(), tensors.second.device, matmul.a.type,
                                matmul.a.stride, tensors.first.device, matmul.b.type,
                                matmul.b.stride, &Matmul::beta, tensors.output, matmul.d.type,
                                matmul.d.stride, matmul.compute_type, CUBLAS_GEMM_DEFAULT),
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
        check_cublas(cublasLtMatmulAlgoGetHeuristic(handle_.get(), matmul.operation.get(),
                                                    matmul.a.layout.get(), matmul.b.layout.get(),
                                                    matmul.d.layout.get(), matmul.d.layout.get(),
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
                    handle_.get(), matmul.operation.get(), matmul.a.layout.get(),
                    matmul.b.layout.get(), matmul.d.layout.get(), matmul.d.layout.get(), &variation,
                    &result);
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
