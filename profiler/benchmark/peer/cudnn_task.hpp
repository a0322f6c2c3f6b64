// A convolution for cuDNN, and the candidates that each of its two interfaces offers for it.
#pragma once

#include <span>
#include <vector>

#include "benchmark/peer/cudnn_api.hpp"

namespace wavetile::profiler {

struct CudnnTensor {
    cudnnDataType_t type;
    CudnnSizes lengths;
    CudnnSizes strides;
    void* data;
};

/// A convolution of any rank in cuDNN's terms, with all that it needs to run.
struct CudnnTask {
    ConvDirection direction;
    ChannelOrder order;
    /// Or their gradients. The direction says which is written.
    CudnnTensor input;
    CudnnTensor filter;
    CudnnTensor output;
    bool is_fused;
    CudnnTensor bias;
    CudnnTensor residual;

    cudnnDataType_t sum_type;
    cudnnConvolutionMode_t mode;
    int groups;
    CudnnSizes stride;
    CudnnSizes dilation;
    CudnnSizes pad_before;
    CudnnSizes pad_after;

    /// One for each thread that prepares candidates, since threads must not share one. The first
    /// does everything else.
    std::span<const Shared<cudnnHandle_t>> handles;
    Workspace workspace;

    cudnnHandle_t handle(int thread = 0) const { return handles[thread].get(); }
};

/// Each numbered algorithm, with each kind of math.
std::vector<Candidate> legacy_candidates(const CudnnTask& task);

/// Every engine configuration of the graph API's three heuristics, the likeliest first.
std::vector<Candidate> backend_candidates(const CudnnTask& task);

}  // namespace wavetile::profiler
