// What the two ways of calling cuDNN share, and the candidates that each offers.
#pragma once

#include <cudnn.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmark/peer/library.hpp"

namespace wavetile::profiler {

inline void check_cudnn(cudnnStatus_t status, const std::string& doing) {
    if (status == CUDNN_STATUS_SUCCESS) return;
    throw Failure("cuDNN failed at " + doing + ": " + cudnnGetErrorString(status));
}

template <class Handle>
Shared<Handle> cudnn_owned(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
    Handle handle = nullptr;
    check_cudnn(create(&handle), "creating a handle");
    return {handle, destroy};
}

using CudnnSizes = std::vector<std::int64_t>;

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
    void check_workspace(std::size_t bytes) const {
        if (bytes > workspace.bytes) throw Failure("it needs more workspace");
    }
};

/// Each numbered algorithm, with each kind of math.
std::vector<Candidate> legacy_candidates(const CudnnTask& task);

/// Every engine configuration of the graph API's three heuristics, the likeliest first.
std::vector<Candidate> backend_candidates(const CudnnTask& task);

}  // namespace wavetile::profiler
