// The steps of cuDNN's graph API that are the same for any operation: from tensors to a run.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "benchmark/peer/cudnn_descriptor.hpp"

namespace wavetile::profiler {

/// It is not finalised, so that it can still be made virtual or be passed by value.
inline CudnnDescriptor graph_tensor(std::int64_t id, cudnnDataType_t type,
                                    const CudnnSizes& lengths, const CudnnSizes& strides,
                                    std::int64_t alignment) {
    return CudnnDescriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
        .set(CUDNN_ATTR_TENSOR_DIMENSIONS, lengths)
        .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, alignment);
}

inline CudnnDescriptor operation_graph(cudnnHandle_t handle,
                                       const std::vector<CudnnDescriptor>& operations) {
    return CudnnDescriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations)
        .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
        .finalized();
}

/// The engine configurations that one heuristic offers for a graph, the likeliest first.
inline std::vector<CudnnDescriptor> suggested_configurations(
    const CudnnDescriptor& graph, cudnnBackendHeurMode_t mode,
    std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
    const CudnnDescriptor heuristic =
        CudnnDescriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
            .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
            .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
            .finalized();
    return heuristic.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                           min(heuristic.count(CUDNN_ATTR_ENGINEHEUR_RESULTS), most));
}

/// It may take seconds, to compile a kernel.
inline CudnnDescriptor execution_plan(cudnnHandle_t handle, const CudnnDescriptor& configuration) {
    return CudnnDescriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
        .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
        .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
        .finalized();
}

/// The memory for a run: a pointer for each tensor's id, and the workspace.
inline CudnnDescriptor variant_pack(const CudnnSizes& ids, const std::vector<void*>& pointers,
                                    Workspace workspace) {
    return CudnnDescriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
        .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
        .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
        .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace.data)
        .finalized();
}

}  // namespace wavetile::profiler
