// Turns a graph's nodes into a program's operations.
#include "wavetile/graph/source/program.hpp"

#include <algorithm>

#include "wavetile/graph/source/node_writers.hpp"
#include "wavetile/graph/source/pointwise_modes.hpp"

namespace wavetile::graph::detail {

namespace {

Reduction reduction_of(ReductionMode mode) {
    switch (mode) {
        case ReductionMode::MUL: return Reduction::product;
        case ReductionMode::MIN: return Reduction::min;
        case ReductionMode::MAX: return Reduction::max;
        case ReductionMode::AMAX: return Reduction::absolute_max;
        case ReductionMode::AVG: return Reduction::mean;
        case ReductionMode::NORM1: return Reduction::norm1;
        case ReductionMode::NORM2: return Reduction::norm2;
        case ReductionMode::MUL_NO_ZEROS: return Reduction::product_of_nonzeros;
        default: return Reduction::sum;
    }
}

void drop_unread_operations(Program& program) {
    std::vector<bool> is_read(program.values.size());
    std::vector<Operation> kept;
    for (auto next = program.operations.rbegin(); next != program.operations.rend(); ++next) {
        const auto is_wanted = [&](ValueId id) {
            return id != no_value && (is_read[id] || program.values[id].storage == Storage::caller);
        };
        if (std::ranges::none_of(next->outputs, is_wanted)) continue;
        for (const ValueId id : next->inputs) {
            if (id != no_value) is_read[id] = true;
        }
        kept.push_back(std::move(*next));
    }
    program.operations.assign(kept.rbegin(), kept.rend());
}

void write_pointwise(ProgramBuilder& program) {
    std::vector<ValueId> inputs;
    for (const auto& [slot, tensor] : program.node().inputs) inputs.push_back(program.id(slot));
    if (program.node().parameters.pointwise_mode == PointwiseMode::GEN_INDEX) {
        TensorShape coordinate = program.shape(program.id("out_0"));
        coordinate.strides = {};
        coordinate.strides[static_cast<int>(*program.node().parameters.axis)] = 1;
        inputs = {program.add({.shape = coordinate, .storage = Storage::coordinate})};
    }
    program.formula(formula_of(program.node()), inputs, program.id("out_0"));
}

/// The type in which the kernel keeps each winner's place. It fails if the caller's type cannot
/// hold every place exactly.
DataType index_type(ProgramBuilder& program) {
    Long taps = 1;
    for (const Long length : program.node().parameters.window) taps *= length;
    const DataType given = program.type(program.id("index"));
    const Long room = needs_double(given)           ? int_max
                      : given == DataType::FLOAT    ? 1 << 24
                      : given == DataType::HALF     ? 2048
                      : given == DataType::INT8     ? 128
                      : given == DataType::UINT8    ? 256
                      : given == DataType::BFLOAT16 ? 256
                                                    : 2;
    if (taps > room) {
        fail(ErrorCode::GRAPH_NOT_SUPPORTED, "its window has " + std::to_string(taps) +
                                                 " taps, too many for an index of type " +
                                                 name_of(given));
    }
    return given == DataType::INT8 ? given : DataType::INT32;
}

void write_resample(ProgramBuilder& program) {
    const ResampleMode mode = program.node().parameters.resample_mode;
    if (mode == ResampleMode::BILINEAR || mode == ResampleMode::NEAREST) {
        fail(ErrorCode::GRAPH_NOT_SUPPORTED, "no kernel resamples by " + name_of(mode));
    }
    const bool is_forward = program.node().kind == NodeKind::ResampleFwd;
    const ValueId given = program.id(is_forward ? "x" : "dy"),
                  wanted = program.id(is_forward ? "y" : "dx");
    ValueId index = program.id("index");
    ValueId input = program.read_as(given, program.layer_type({given}));
    if (!is_forward && index != no_value) {
        // The kernel reads the gradient and the index at the same offset, so they must lie alike.
        input = program.read_as(input, program.type(input), program.shape(input).repacked());
        index = program.read_as(index, index_type(program), program.shape(input));
    }
    const ValueId output = program.write_as(wanted, program.layer_type({wanted}));
    if (is_forward) {
        if (index != no_value) index = program.write_as(index, index_type(program));
        program.emit(
            {.kind = OperationKind::resample, .inputs = {input}, .outputs = {output, index}});
    } else {
        program.emit({.kind = OperationKind::resample_backward,
                      .inputs = {input, index},
                      .outputs = {output}});
    }
}

void write_node(ProgramBuilder& program, const Node& node) {
    program.start(node);
    switch (node.kind) {
        case NodeKind::ConvolutionFprop: write_convolution(program, "x", "w", "y"); break;
        case NodeKind::ConvolutionDgrad: write_convolution(program, "dy", "w", "dx"); break;
        case NodeKind::ConvolutionWgrad: write_convolution(program, "x", "dy", "dw"); break;
        case NodeKind::Matmul: write_matmul(program); break;
        case NodeKind::Pointwise: write_pointwise(program); break;
        case NodeKind::Reduction:
            program.reduce(reduction_of(node.parameters.reduction_mode), program.id("x"),
                           program.id("y"));
            break;
        case NodeKind::Batchnorm: write_batch_norm_training(program); break;
        case NodeKind::BatchnormInference:
            standardise(program, program.id("mean"), program.id("inv_variance"));
            break;
        case NodeKind::BatchnormInferenceVarianceExt:
            program.formula("(a - b) * (arch::reciprocal_root(c + d) * e) + f",
                            {program.id("x"), program.id("mean"), program.id("variance"),
                             program.id("epsilon"), program.id("scale"), program.id("bias")},
                            program.id("y"));
            break;
        case NodeKind::BatchnormBackward: write_batch_norm_backward(program); break;
        case NodeKind::Layernorm: write_layer_norm(program, "inv_variance"); break;
        case NodeKind::RMSNorm: write_layer_norm(program, "inv_rms"); break;
        case NodeKind::LayernormBackward: write_layer_norm_backward(program, "inv_variance"); break;
        case NodeKind::RMSNormBackward: write_layer_norm_backward(program, "inv_rms"); break;
        case NodeKind::ResampleFwd:
        case NodeKind::ResampleBwd: write_resample(program); break;
    }
}

}  // namespace

Program program_of(const Description& graph) {
    ProgramBuilder builder;
    for (const Node& node : graph.nodes) {
        concerning([&] { return label_of(node); }, [&] { write_node(builder, node); });
    }
    Program program = std::move(builder).finish();
    drop_unread_operations(program);
    return program;
}

}  // namespace wavetile::graph::detail
