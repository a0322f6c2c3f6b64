// cuDNN's layer and RMS norms.
#include "benchmark/layers/cudnn_layers.hpp"
#include "benchmark/peer/cudnn_descriptor.hpp"

namespace wavetile::profiler {

namespace {

/// A graph of one operation, and the memory of its tensors.
class NormGraph {
public:
    NormGraph(cudnnBackendDescriptorType_t kind, const CudnnLayerTask& task)
        : operation(kind), task_(task) {}

    /// A matrix, as cuDNN's own samples give it. With no rows it is one number on the host.
    void add(CudnnDescriptor::Name name, cudnnDataType_t type, Long rows, Long columns,
             void* data) {
        ids_.push_back(std::ssize(ids_) + 1);
        pointers_.push_back(data);
        operation.set(
            name,
            CudnnDescriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
                .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
                .set(CUDNN_ATTR_TENSOR_DIMENSIONS, CudnnSizes{max<Long>(rows, 1), columns, 1, 1})
                .set(CUDNN_ATTR_TENSOR_STRIDES, CudnnSizes{columns, 1, columns, columns})
                .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, ids_.back())
                .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, std::int64_t{16})
                .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, rows == 0)
                .finalized());
    }

    /// One for each of the first few engine configurations. Each is built by its first call.
    std::vector<Call> calls() const {
        const CudnnDescriptor graph =
            CudnnDescriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation.finalized())
                .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, task_.handle)
                .finalized();
        const CudnnDescriptor pack =
            CudnnDescriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers_)
                .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids_)
                .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, task_.workspace.data)
                .finalized();
        std::vector<Call> found;
        for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
            constexpr std::int64_t most = 4;
            const CudnnDescriptor heuristic =
                CudnnDescriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                    .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                    .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
                    .finalized();
            for (const CudnnDescriptor& configuration :
                 heuristic.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                                 min(heuristic.count(CUDNN_ATTR_ENGINEHEUR_RESULTS), most))) {
                found.push_back(call_of(configuration, pack));
            }
        }
        return found;
    }

    CudnnDescriptor operation;

private:
    Call call_of(const CudnnDescriptor& configuration, const CudnnDescriptor& pack) const {
        const auto plan = std::make_shared<std::optional<CudnnDescriptor>>();
        return [task = task_, configuration, pack, plan] {
            if (!*plan) {
                *plan = CudnnDescriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                            .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
                            .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, task.handle)
                            .finalized();
            }
            const auto bytes = (*plan)->get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
            if (std::cmp_greater(bytes, task.workspace.bytes)) {
                throw Failure("it needs more workspace");
            }
            check_cudnn(cudnnBackendExecute(task.handle, (*plan)->handle(), pack.handle()),
                        "running a norm");
        };
    }

    CudnnLayerTask task_;
    CudnnSizes ids_;
    std::vector<void*> pointers_;
};

}  // namespace

PeerCalls layer_norm_calls(const LayerNormProblem& problem, const CudnnLayerTask& task) {
    // cuDNN reads it at every call.
    static float epsilon = 1e-5F;
    const bool is_centred = problem.kind == NormKind::layer;
    const auto mode = is_centred ? CUDNN_LAYER_NORM : CUDNN_RMS_NORM;
    const Long rows = problem.statistics().size();
    const Long columns = problem.parameters().size();
    const auto& [x, y, dy, dx] = task.tensors;

    NormGraph forward(CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR, task);
    forward.operation.set(CUDNN_ATTR_OPERATION_NORM_FWD_MODE, CUDNN_TYPE_NORM_MODE, mode)
        .set(CUDNN_ATTR_OPERATION_NORM_FWD_PHASE, CUDNN_TYPE_NORM_FWD_PHASE,
             CUDNN_NORM_FWD_TRAINING);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_XDESC, task.type, rows, columns, x);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_YDESC, task.type, rows, columns, y);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_SCALE_DESC, task.type, 1, columns, task.scale);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_BIAS_DESC, task.type, 1, columns, task.bias);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_EPSILON_DESC, CUDNN_DATA_FLOAT, 0, 1, &epsilon);
    forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_INV_VARIANCE_DESC, CUDNN_DATA_FLOAT, rows, 1,
                task.inverse_deviation);

    NormGraph backward(CUDNN_BACKEND_OPERATION_NORM_BACKWARD_DESCRIPTOR, task);
    backward.operation.set(CUDNN_ATTR_OPERATION_NORM_BWD_MODE, CUDNN_TYPE_NORM_MODE, mode);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_XDESC, task.type, rows, columns, x);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_DYDESC, task.type, rows, columns, dy);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_DXDESC, task.type, rows, columns, dx);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_SCALE_DESC, task.type, 1, columns, task.scale);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_DSCALE_DESC, task.type, 1, columns, task.dscale);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_DBIAS_DESC, task.type, 1, columns, task.dbias);
    backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_INV_VARIANCE_DESC, CUDNN_DATA_FLOAT, rows, 1,
                 task.inverse_deviation);
    if (is_centred) {
        forward.add(CUDNN_ATTR_OPERATION_NORM_FWD_MEAN_DESC, CUDNN_DATA_FLOAT, rows, 1, task.mean);
        backward.add(CUDNN_ATTR_OPERATION_NORM_BWD_MEAN_DESC, CUDNN_DATA_FLOAT, rows, 1, task.mean);
    }
    return {forward.calls(), backward.calls()};
}

}  // namespace wavetile::profiler
