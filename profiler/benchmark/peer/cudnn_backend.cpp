// cuDNN's graph API, which offers many configurations of many engines.
#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "benchmark/peer/cudnn_graph.hpp"
#include "benchmark/peer/cudnn_task.hpp"

namespace wavetile::profiler {

namespace {

/// The last three are the fused graph's values between its operations, which are never stored.
enum TensorId : std::int64_t {
    input_id = 1,
    filter_id,
    output_id,
    bias_id,
    residual_id,
    sum_id,
    with_residual_id,
    with_bias_id
};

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

CudnnDescriptor tensor_descriptor(TensorId id, const CudnnTensor& tensor) {
    // The most that PyTorch claims. Our buffers have more.
    constexpr std::int64_t alignment = 32;
    const bool is_virtual = id >= sum_id;
    return graph_tensor(id, is_virtual ? CUDNN_DATA_FLOAT : tensor.type, tensor.lengths,
                        tensor.strides, alignment)
        .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, is_virtual)
        .finalized();
}

/// cuDNN works out the groups from the tensors' channels.
CudnnDescriptor convolution_descriptor(const CudnnTask& task) {
    return CudnnDescriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
        .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, task.sum_type)
        .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, task.mode)
        .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, std::ssize(task.stride))
        .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, task.pad_before)
        .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, task.pad_after)
        .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, task.dilation)
        .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, task.stride)
        .finalized();
}

CudnnDescriptor convolution_operation(const CudnnTask& task, const CudnnDescriptor& output) {
    const OperationNames& names = operation_names[static_cast<int>(task.direction)];
    return CudnnDescriptor(names.kind)
        .set(names.input, tensor_descriptor(input_id, task.input))
        .set(names.filter, tensor_descriptor(filter_id, task.filter))
        .set(names.output, output)
        .set(names.convolution, convolution_descriptor(task))
        .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
        .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
        .finalized();
}

/// It is not finalised, so that a second operand can still be set.
CudnnDescriptor pointwise_operation(cudnnPointwiseMode_t mode, const CudnnDescriptor& operand,
                                    const CudnnDescriptor& result) {
    CudnnDescriptor function(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    function.set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
        .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
    if (mode == CUDNN_POINTWISE_RELU_FWD) {
        function.set(CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, CUDNN_TYPE_DOUBLE,
                     double{std::numeric_limits<float>::max()});
    }
    return CudnnDescriptor(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function.finalized())
        .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, operand)
        .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result)
        .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1, CUDNN_TYPE_FLOAT, 1.0F)
        .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2, CUDNN_TYPE_FLOAT, 1.0F);
}

std::vector<CudnnDescriptor> operations_of(const CudnnTask& task) {
    const CudnnDescriptor output = tensor_descriptor(output_id, task.output);
    if (!task.is_fused) return {convolution_operation(task, output)};

    const auto addition = [](const auto& operand, const auto& addend, const auto& result) {
        return pointwise_operation(CUDNN_POINTWISE_ADD, operand, result)
            .set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, addend)
            .finalized();
    };
    // The residual comes before the bias in the pattern that cuDNN has precompiled engines for.
    const CudnnDescriptor sum = tensor_descriptor(sum_id, task.output);
    const CudnnDescriptor with_residual = tensor_descriptor(with_residual_id, task.output);
    const CudnnDescriptor with_bias = tensor_descriptor(with_bias_id, task.output);
    return {convolution_operation(task, sum),
            addition(sum, tensor_descriptor(residual_id, task.residual), with_residual),
            addition(with_residual, tensor_descriptor(bias_id, task.bias), with_bias),
            pointwise_operation(CUDNN_POINTWISE_RELU_FWD, with_bias, output).finalized()};
}

/// A heuristic that fails costs only its own suggestions.
std::vector<CudnnDescriptor> configurations(const CudnnDescriptor& graph,
                                            cudnnBackendHeurMode_t mode) {
    try {
        return suggested_configurations(graph, mode);
    } catch (const Failure& failure) {
        warn("heuristic mode " + std::to_string(mode) + " is left out: " + failure.what());
        return {};
    }
}

CudnnDescriptor engine_of(const CudnnDescriptor& configuration) {
    const auto engines =
        configuration.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1);
    if (engines.empty()) throw Failure("a configuration has no engine");
    return engines.front();
}

/// The engine and its knobs, which tell whether two heuristics suggest the same thing.
std::string configuration_name(const CudnnDescriptor& configuration) {
    std::set<std::pair<int, std::int64_t>> knobs;
    for (const CudnnDescriptor& knob :
         configuration.parts(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                             CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, CUDNN_KNOB_TYPE_COUNTS)) {
        knobs.emplace(knob.get<cudnnBackendKnobType_t>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE,
                                                       CUDNN_TYPE_KNOB_TYPE),
                      knob.get(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE));
    }
    std::string name =
        "engine " + std::to_string(engine_of(configuration).get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
    for (const auto& [type, value] : knobs) {
        name += " k" + std::to_string(type) + '=' + std::to_string(value);
    }
    return name;
}

/// Such an engine would run a tf32 problem in f16.
bool narrows_inputs(const CudnnDescriptor& configuration) {
    const auto notes = engine_of(configuration)
                           .list<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                              CUDNN_TYPE_NUMERICAL_NOTE,
                                                              CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
    return std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) > 0;
}

/// A configuration that will not say what it is can still be timed.
std::string name_or_number(const CudnnDescriptor& configuration, std::size_t number) {
    try {
        return configuration_name(configuration);
    } catch (const Failure&) {
        return "configuration " + std::to_string(number);
    }
}

CudnnDescriptor memory_of(const CudnnTask& task) {
    CudnnSizes ids{input_id, filter_id, output_id};
    std::vector<void*> pointers{task.input.data, task.filter.data, task.output.data};
    if (task.is_fused) {
        ids.insert(ids.end(), {bias_id, residual_id});
        pointers.insert(pointers.end(), {task.bias.data, task.residual.data});
    }
    return variant_pack(ids, pointers, task.workspace);
}

Call engine_call(const CudnnTask& task, const CudnnDescriptor& configuration, int thread) {
    if (task.input.type == CUDNN_DATA_FLOAT && narrows_inputs(configuration)) {
        throw Failure("the engine narrows its inputs");
    }
    const CudnnDescriptor plan = execution_plan(task.handle(thread), configuration);
    check_fits(plan.get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE), task.workspace);
    return [handle = task.handle(), plan, pointers = memory_of(task)] {
        check_cudnn(cudnnBackendExecute(handle, plan.handle(), pointers.handle()),
                    "running an engine");
    };
}

}  // namespace

std::vector<Candidate> backend_candidates(const CudnnTask& task) {
    const CudnnDescriptor graph = operation_graph(task.handle(), operations_of(task));
    const std::array lists{configurations(graph, CUDNN_HEUR_MODE_A),
                           configurations(graph, CUDNN_HEUR_MODE_B),
                           configurations(graph, CUDNN_HEUR_MODE_FALLBACK)};
    std::size_t longest = 0;
    for (const auto& list : lists) longest = max(longest, list.size());

    std::vector<Candidate> candidates;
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
