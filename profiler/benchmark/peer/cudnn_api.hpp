// cuDNN's statuses, handles, types and plain descriptors, for convolutions and layers alike.
#pragma once

#include <cudnn.h>

#include <cstdint>
#include <map>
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

inline Shared<cudnnHandle_t> cudnn_handle_on(Stream stream) {
    auto handle = cudnn_owned(cudnnCreate, cudnnDestroy);
    check_cudnn(cudnnSetStream(handle.get(), stream), "setting the stream");
    return handle;
}

inline cudnnDataType_t cudnn_type(const std::string& name) {
    const std::map<std::string, cudnnDataType_t> types{
        {"f16", CUDNN_DATA_HALF},   {"bf16", CUDNN_DATA_BFLOAT16}, {"f32", CUDNN_DATA_FLOAT},
        {"tf32", CUDNN_DATA_FLOAT}, {"i8", CUDNN_DATA_INT8},       {"i32", CUDNN_DATA_INT32}};
    if (!types.contains(name)) throw Failure("cuDNN is not a peer for " + name);
    return types.at(name);
}

inline void check_fits(std::size_t bytes, Workspace workspace) {
    if (bytes > workspace.bytes) throw Failure("it needs more workspace");
}

using CudnnSizes = std::vector<std::int64_t>;

/// The older interface takes its sizes as `int`s.
inline std::vector<int> narrowed(const CudnnSizes& values) {
    std::vector<int> result;
    for (const std::int64_t value : values) {
        if (value > int_max) throw Failure("a size is past cuDNN's limit of 32 bits");
        result.push_back(static_cast<int>(value));
    }
    return result;
}

inline Shared<cudnnTensorDescriptor_t> describe_tensor(cudnnDataType_t type,
                                                       const CudnnSizes& lengths,
                                                       const CudnnSizes& strides) {
    auto tensor = cudnn_owned(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    check_cudnn(cudnnSetTensorNdDescriptor(tensor.get(), type, static_cast<int>(lengths.size()),
                                           narrowed(lengths).data(), narrowed(strides).data()),
                "describing a tensor");
    return tensor;
}

inline Shared<cudnnActivationDescriptor_t> describe_activation(cudnnActivationMode_t mode,
                                                               cudnnNanPropagation_t nans,
                                                               double ceiling) {
    auto function = cudnn_owned(cudnnCreateActivationDescriptor, cudnnDestroyActivationDescriptor);
    check_cudnn(cudnnSetActivationDescriptor(function.get(), mode, nans, ceiling),
                "describing an activation");
    return function;
}

}  // namespace wavetile::profiler
