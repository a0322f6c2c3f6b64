// What the two ways of calling cuDNN share, and the candidates that each offers.
#pragma once

#include <cudnn.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "benchmark/cases.hpp"
#include "benchmark/replay.hpp"
#include "host/failure.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::profiler {

inline void check_cudnn(cudnnStatus_t status, const std::string& doing) {
    if (status == CUDNN_STATUS_SUCCESS) return;
    throw Failure("cuDNN failed at " + doing + ": " + cudnnGetErrorString(status));
}

template <class Handle>
using CudnnOwned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle>
CudnnOwned<Handle> cudnn_owned(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
    Handle handle = nullptr;
    check_cudnn(create(&handle), "creating a handle");
    return {handle, destroy};
}

/// A problem, with all that cuDNN needs to run it.
struct CudnnTask {
    ConvCase conv;
    cudnnHandle_t handle;
    Workspace workspace;
    /// Or their gradients. The direction says which is written.
    void* input;
    void* filter;
    void* output;
};

/// One way in which cuDNN may be able to run a task.
struct CudnnCandidate {
    std::string name;
    /// It may take seconds, to compile a kernel, and throws a `Failure` if cuDNN declines.
    std::function<Call()> prepare;
};

/// What `cudnnFindConvolution*AlgorithmEx` finds, the fastest first.
std::vector<CudnnCandidate> legacy_candidates(const CudnnTask& task);

/// Every engine configuration of the graph API's three heuristics, the likeliest first.
std::vector<CudnnCandidate> backend_candidates(const CudnnTask& task);

}  // namespace wavetile::profiler
