// A chain of launches as a CUDA graph. It is built node by node, since during a capture another
// thread's `cudaDeviceSynchronize` would fail.
#pragma once

#include "wavetile/runtime/backend.hpp"

namespace wavetile::detail {

class LaunchGraph {
public:
    LaunchGraph() = default;
    LaunchGraph(const LaunchGraph&) = delete;
    LaunchGraph& operator=(const LaunchGraph&) = delete;
    /// Launches that are under way go on.
    ~LaunchGraph() {
        if (executable_ != nullptr) static_cast<void>(cudaGraphExecDestroy(executable_));
        if (graph_ != nullptr) static_cast<void>(cudaGraphDestroy(graph_));
    }

    /// As `backend::launch`.
    Status append(const KernelEntry& kernel, const void* arguments, int blocks) {
        const backend::Readiness readiness = backend::prepare(kernel);
        if (readiness == backend::Readiness::has_no_body) {
            return Status::unsupported("the kernel was not compiled for this GPU");
        }
        if (graph_ == nullptr) WAVETILE_TRY(checked(cudaGraphCreate(&graph_, 0)));
        void* parameters[] = {const_cast<void*>(arguments)};
        const cudaKernelNodeParams launch{.func = const_cast<void*>(kernel.function()),
                                          .gridDim = dim3(blocks),
                                          .blockDim = dim3(kernel.threads),
                                          .sharedMemBytes = static_cast<unsigned>(kernel.lds_bytes),
                                          .kernelParams = parameters,
                                          .extra = nullptr};
        cudaGraphNode_t node = nullptr;
        WAVETILE_TRY(checked(cudaGraphAddKernelNode(&node, graph_, nullptr, 0, &launch)));
        if (kernel.cluster > 1) {
            cudaLaunchAttributeValue cluster{};
            cluster.clusterDim = {static_cast<unsigned>(kernel.cluster), 1, 1};
            WAVETILE_TRY(checked(cudaGraphKernelNodeSetAttribute(
                node, cudaLaunchAttributeClusterDimension, &cluster)));
        }
        if (last_ != nullptr) {
            WAVETILE_TRY(join(last_, node, readiness == backend::Readiness::can_start_early));
        }
        last_ = node;
        return {};
    }

    Status finish() { return checked(cudaGraphInstantiateWithFlags(&executable_, graph_, 0)); }

    /// From one thread at a time.
    Status launch(Stream stream) const {
        return backend::checked(cudaGraphLaunch(executable_, stream), "launching a graph");
    }

private:
    /// The caller can do without a graph, so no later call should find the error.
    static Status checked(cudaError_t error) {
        if (error != cudaSuccess) static_cast<void>(cudaGetLastError());
        return backend::checked(error, "building a graph");
    }

    Status join(cudaGraphNode_t from, cudaGraphNode_t to, [[maybe_unused]] bool starts_early) {
#if CUDART_VERSION >= 13000
        cudaGraphEdgeData edge{};
        if (starts_early) {
            edge.from_port = cudaGraphKernelNodePortProgrammatic;
            edge.type = cudaGraphDependencyTypeProgrammatic;
        }
        return checked(cudaGraphAddDependencies(graph_, &from, &to, &edge, 1));
#else
        return checked(cudaGraphAddDependencies(graph_, &from, &to, 1));
#endif
    }

    cudaGraph_t graph_ = nullptr;
    cudaGraphExec_t executable_ = nullptr;
    cudaGraphNode_t last_ = nullptr;
};

}  // namespace wavetile::detail
