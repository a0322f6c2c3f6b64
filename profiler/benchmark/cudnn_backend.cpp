// cuDNN's graph API, which offers many configurations of many engines.
#include <array>
#include <set>

#include "benchmark/cudnn_descriptor.hpp"

namespace wavetile::profiler {

namespace {

enum TensorId : std::int64_t { input_id = 1, filter_id, output_id };

/// Each direction has its own names for the same attributes.
struct OperationNames {
    cudnnBackendDescriptorType_t kind;
    CudnnDescriptor::Name input, filter, output, convolution, alpha, beta;
};

/// In the order of `ConvDirection`.
constexpr std::array operation_names{
    OperationNames{.kind = CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                   .input = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                   .filter = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                   .output = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
                   .convolution = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                   .alpha = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                   .beta = CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    OperationNames{.kind = CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                   .input = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                   .filter = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                   .output = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
                   .convolution = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                   .alpha = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                   .beta = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    OperationNames{.kind = CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                   .input = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                   .filter = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                   .output = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
                   .convolution = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
                   .alpha = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
                   .beta = CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
};

CudnnDescriptor tensor_descriptor(TensorId id, const ConvProblem<2>::Tensor& tensor) {
    // The most that PyTorch claims. Our buffers have more.
    constexpr std::int64_t alignment = 32;
    return CudnnDescriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_HALF)
        .set(CUDNN_ATTR_TENSOR_DIMENSIONS, tensor.lengths)
        .set(CUDNN_ATTR_TENSOR_STRIDES, tensor.strides)
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, alignment)
        .finalized();
}

/// cuDNN works out the groups from the tensors' channels.
CudnnDescriptor convolution_descriptor(const ConvProblem<2>& problem) {
    return CudnnDescriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
        .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
        .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
             problem.flip_filter ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION)
        .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, problem.stride.size())
        .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, problem.pad_before)
        .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, problem.pad_after)
        .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, problem.dilation)
        .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, problem.stride)
        .finalized();
}

CudnnDescriptor operation_graph(const CudnnTask& task) {
    const ConvCase& conv = task.conv;
    const OperationNames& names = operation_names[static_cast<int>(conv.direction)];
    const CudnnDescriptor operation =
        CudnnDescriptor(names.kind)
            .set(names.input, tensor_descriptor(input_id, conv.problem.input_tensor(conv.order)))
            .set(names.filter, tensor_descriptor(filter_id, conv.problem.filter_tensor(conv.order)))
            .set(names.output, tensor_descriptor(output_id, conv.problem.output_tensor(conv.order)))
            .set(names.convolution, convolution_descriptor(conv.problem))
            .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
            .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
            .finalized();
    return CudnnDescriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
        .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, task.handle)
        .finalized();
}

/// A heuristic that fails costs only its own suggestions.
std::vector<CudnnDescriptor> configurations(const CudnnDescriptor& graph,
                                            cudnnBackendHeurMode_t mode) {
    try {
        const CudnnDescriptor heuristic =
            CudnnDescriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
                .finalized();
        return heuristic.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                               heuristic.count(CUDNN_ATTR_ENGINEHEUR_RESULTS));
    } catch (const Failure& failure) {
        warn("heuristic mode " + std::to_string(mode) + " is left out: " + failure.what());
        return {};
    }
}

/// The engine and its knobs, which tell whether two heuristics suggest the same thing.
std::string configuration_name(const CudnnDescriptor& configuration) {
    std::string name = "engine";
    for (const CudnnDescriptor& engine :
         configuration.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1)) {
        name += ' ' + std::to_string(engine.get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
    }
    for (const CudnnDescriptor& knob :
         configuration.parts(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                             CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, CUDNN_KNOB_TYPE_COUNTS)) {
        const auto type = knob.get<cudnnBackendKnobType_t>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE,
                                                           CUDNN_TYPE_KNOB_TYPE);
        name += " k" + std::to_string(type) + '=' +
                std::to_string(knob.get(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE));
    }
    return name;
}

/// A configuration that will not say what it is can still be timed.
std::string name_or_number(const CudnnDescriptor& configuration, std::size_t number) {
    try {
        return configuration_name(configuration);
    } catch (const Failure&) {
        return "configuration " + std::to_string(number);
    }
}

Call engine_call(const CudnnTask& task, const CudnnDescriptor& configuration) {
    const CudnnDescriptor plan =
        CudnnDescriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
            .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
            .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, task.handle)
            .finalized();
    if (std::cmp_greater(plan.get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE),
                         task.workspace.bytes)) {
        throw Failure("the engine needs more workspace");
    }
    const CudnnDescriptor pointers =
        CudnnDescriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
            .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                 std::vector<void*>{task.input, task.filter, task.output})
            .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, Array<Long, 3>{input_id, filter_id, output_id})
            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, task.workspace.data)
            .finalized();
    return [handle = task.handle, plan, pointers] {
        check_cudnn(cudnnBackendExecute(handle, plan.handle(), pointers.handle()),
                    "running an engine");
    };
}

}  // namespace

std::vector<CudnnCandidate> backend_candidates(const CudnnTask& task) {
    const CudnnDescriptor graph = operation_graph(task);
    const std::array lists{configurations(graph, CUDNN_HEUR_MODE_A),
                           configurations(graph, CUDNN_HEUR_MODE_B),
                           configurations(graph, CUDNN_HEUR_MODE_FALLBACK)};
    std::size_t longest = 0;
    for (const auto& list : lists) longest = max(longest, list.size());

    std::vector<CudnnCandidate> candidates;
    std::set<std::string> names;
    for (std::size_t place = 0; place < longest; ++place) {
        for (const auto& list : lists) {
            if (place >= list.size()) continue;
            const std::string name = name_or_number(list[place], names.size());
            if (!names.insert(name).second) continue;
            candidates.push_back(
                {.name = name, .prepare = std::bind_front(engine_call, task, list[place])});
        }
    }
    return candidates;
}

}  // namespace wavetile::profiler
