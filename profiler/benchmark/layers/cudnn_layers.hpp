// What cuDNN's calls for one layer have to work with.
#pragma once

#include "benchmark/layers/layer_peer.hpp"
#include "benchmark/peer/cudnn_api.hpp"

namespace wavetile::profiler {

struct CudnnLayerTask {
    cudnnHandle_t handle;
    cudnnDataType_t type;
    PeerTensors tensors;
    Workspace workspace;
    /// It lasts from the forward pass to the backward one.
    Workspace reserve;
    /// Each has room for a norm's parameters or statistics. All but `scale` start as zeros.
    void* scale;
    void* bias;
    void* mean;
    void* inverse_deviation;
    /// These two also take the running mean and variance.
    void* dscale;
    void* dbias;
};

/// Through the graph API, which alone has these norms.
PeerCalls layer_norm_calls(const LayerNormProblem& problem, const CudnnLayerTask& task);

}  // namespace wavetile::profiler
