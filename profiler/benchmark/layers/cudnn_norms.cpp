// cuDNN's layer and RMS norms.
#include "benchmark/layers/cudnn_layers.hpp"
#include "benchmark/peer/cudnn_graph.hpp"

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
        operation.set(name, graph_tensor(ids_.back(), type, {max<Long>(rows, 1), columns, 1, 1},
                                         {columns, 1, columns, columns}, /*alignment=*/16)
                                .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, rows == 0)
                                .finalized());
    }

    /// One for each of the first few engine configurations. Each is built by its first call.
    std::vector<Call> calls() const {
        const CudnnDescriptor graph = operation_graph(task_.handle, {operation.finalized()});
        const CudnnDescriptor pack = variant_pack(ids_, pointers_, task_.workspace);
        std::vector<Call> found;
        for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
            for (const CudnnDescriptor& configuration :
                 suggested_configurations(graph, mode, /*most=*/4)) {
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
            if (!*plan) *plan = execution_plan(task.handle, configuration);
            check_fits((*plan)->get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE), task.workspace);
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
