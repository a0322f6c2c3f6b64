// cuDNN's C calls on handles, and versions that get past a program's checks.
#pragma once

#include "wavetile/graph/compat/shared_names.hpp"

#define CUDNN_MAJOR 9
#define CUDNN_MINOR 22
#define CUDNN_PATCHLEVEL 0
#define CUDNN_VERSION (CUDNN_MAJOR * 10000 + CUDNN_MINOR * 100 + CUDNN_PATCHLEVEL)

// NOLINTBEGIN(readability-identifier-naming)
using cudaStream_t = wavetile::graph::Stream;
using cudnnHandle_t = wavetile::graph::Handle*;
using nv_bfloat16 = wavetile::graph::detail::compat::Bfloat16;

enum cudnnStatus_t {
    CUDNN_STATUS_SUCCESS,
    CUDNN_STATUS_NOT_INITIALIZED,
    CUDNN_STATUS_BAD_PARAM,
    CUDNN_STATUS_NOT_SUPPORTED,
    CUDNN_STATUS_INTERNAL_ERROR,
    CUDNN_STATUS_ALLOC_FAILED,
    CUDNN_STATUS_EXECUTION_FAILED,
};

namespace wavetile::graph::detail::compat {
using CudnnCalls = HandleCalls<cudnnStatus_t, CUDNN_STATUS_SUCCESS, CUDNN_STATUS_BAD_PARAM,
                               CUDNN_STATUS_ALLOC_FAILED>;
}  // namespace wavetile::graph::detail::compat

inline cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
    return wavetile::graph::detail::compat::CudnnCalls::create(handle);
}
inline cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
    return wavetile::graph::detail::compat::CudnnCalls::destroy(handle);
}
inline cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
    return wavetile::graph::detail::compat::CudnnCalls::set_stream(handle, stream);
}
inline cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t* stream) {
    return wavetile::graph::detail::compat::CudnnCalls::get_stream(handle, stream);
}

/// It names the statuses that the calls here return.
inline const char* cudnnGetErrorString(cudnnStatus_t status) {
    switch (status) {
        case CUDNN_STATUS_SUCCESS: return "CUDNN_STATUS_SUCCESS";
        case CUDNN_STATUS_BAD_PARAM: return "CUDNN_STATUS_BAD_PARAM";
        case CUDNN_STATUS_ALLOC_FAILED: return "CUDNN_STATUS_ALLOC_FAILED";
        default: return "a status that wavetile never returns";
    }
}

inline std::size_t cudnnGetVersion() { return CUDNN_VERSION; }
inline std::size_t cudnnGetCudartVersion() { return 12000; }
// NOLINTEND(readability-identifier-naming)
