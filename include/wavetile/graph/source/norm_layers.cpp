// Reductions and norms, on the library's operations for them.
#include "wavetile/graph/source/layer_step.hpp"
#include "wavetile/graph/source/validation.hpp"
#include "wavetile/op/layer/batch_norm.hpp"
#include "wavetile/op/layer/layer_norm.hpp"
#include "wavetile/op/layer/reduce.hpp"
#include "wavetile/tune/online_layer_kernels.hpp"

namespace wavetile::graph::detail {

namespace {

/// An operation's addresses in one run. Each converts to whichever pointer is wanted.
struct NormOperands {
    struct Address {
        void* data;
        template <class T>
        operator T*() const {  // NOLINT(google-explicit-constructor)
            return static_cast<T*>(data);
        }
    };

    const Binding& binding;
    const Operation& operation;

    Address input(int index) const { return {binding.address(operation.inputs[index])}; }
    Address output(int index) const { return {binding.address(operation.outputs[index])}; }
};

/// `tensors_of(operands, problem)` may also put this run's scalars into the problem.
template <class Pass, class Problem, class TensorsOf>
Layer group_layer(const char* name, const Operation& operation, const Problem& planned,
                  TensorsOf tensors_of) {
    return {
        .name = name,
        .scratch_bytes = require(Pass::workspace_bytes(planned)),
        .run = [&operation, planned, tensors_of](const Binding& binding, const Workspace& scratch) {
            Problem problem = planned;
            const typename Pass::Tensors tensors =
                tensors_of(NormOperands{binding, operation}, problem);
            return Pass::run(problem, tensors, scratch, binding.stream);
        }};
}

class NormLayers {
public:
    NormLayers(const Program& program, const Operation& operation)
        : program_(program), operation_(operation) {}

    /// `T` is the type of `x`.
    template <class T>
    Layer operator()(T /*zero*/) const {
        switch (operation_.kind) {
            case OperationKind::reduce:
                return is_float(output(0)) ? reduce<T, f32>() : reduce<T, T>();
            case OperationKind::moments: return moments<T>();
            case OperationKind::batch_norm_backward: return batch_norm_backward<T>();
            case OperationKind::layer_norm:
                return is_float(input(1)) ? layer_norm<T, f32>() : layer_norm<T, T>();
            default:
                return is_float(input(2)) ? layer_norm_backward<T, f32>()
                                          : layer_norm_backward<T, T>();
        }
    }

private:
    const Value& input(int index) const { return program_.values[operation_.inputs[index]]; }
    const Value& output(int index) const { return program_.values[operation_.outputs[index]]; }
    static bool is_float(const Value& value) { return value.type == DataType::FLOAT; }

    template <class Input, class Output>
    Layer reduce() const {
        return group_layer<Reduce<Input, Output, Online>>(
            "reduce", operation_,
            ReduceProblem{input(0).shape, output(0).shape, operation_.reduction},
            [](const NormOperands& at, ReduceProblem&) {
                return InputAndOutput<Input, Output>{at.input(0), at.output(0)};
            });
    }

    /// With a momentum of 1, the running variance is the batch's.
    template <class T>
    Layer moments() const {
        return group_layer<BatchNormForward<T, Online>>(
            "batch_norm_statistics", operation_,
            BatchNormProblem{.shape = input(0).shape, .momentum = 1},
            [](const NormOperands& at, BatchNormProblem&) {
                return BatchNormTensors<T>{
                    .x = at.input(0), .mean = at.output(0), .running_variance = at.output(1)};
            });
    }

    template <class T>
    Layer batch_norm_backward() const {
        return group_layer<BatchNormBackward<T, Online>>(
            "batch_norm_backward", operation_,
            BatchNormProblem{.shape = input(0).shape, .output_strides = input(1).shape.strides},
            [](const NormOperands& at, BatchNormProblem&) {
                return BatchNormGradients<T>{
                    .x = at.input(0),
                    .dy = at.input(1),
                    .scale = at.input(2),
                    .statistics = {.mean = at.input(3), .inverse_deviation = at.input(4)},
                    .dx = at.output(0),
                    .dscale = at.output(1),
                    .dbias = at.output(2)};
            });
    }

    /// `other` is the output or its gradient.
    LayerNormProblem layer_problem(const Value& other) const {
        const NodeKind kind = operation_.node->kind;
        const bool is_rms = kind == NodeKind::RMSNorm || kind == NodeKind::RMSNormBackward;
        return {.shape = input(0).shape,
                .axes = normalised_axes(*operation_.node),
                .kind = is_rms ? NormKind::rms : NormKind::layer,
                .output_strides = other.shape.strides};
    }

    template <class T, class Parameter>
    Layer layer_norm() const {
        return group_layer<LayerNormForward<T, Parameter, Online>>(
            "layer_norm", operation_, layer_problem(output(0)),
            [](const NormOperands& at, LayerNormProblem& problem) {
                problem.epsilon = static_cast<float>(at.binding.scalar(at.operation.inputs[3]));
                return LayerNormTensors<T, Parameter>{.x = at.input(0),
                                                      .scale = at.input(1),
                                                      .bias = at.input(2),
                                                      .y = at.output(0),
                                                      .mean = at.output(1),
                                                      .inverse_deviation = at.output(2)};
            });
    }

    template <class T, class Parameter>
    Layer layer_norm_backward() const {
        return group_layer<LayerNormBackward<T, Parameter, Online>>(
            "layer_norm_backward", operation_, layer_problem(input(1)),
            [](const NormOperands& at, LayerNormProblem&) {
                return LayerNormGradients<T, Parameter>{.x = at.input(0),
                                                        .dy = at.input(1),
                                                        .scale = at.input(2),
                                                        .mean = at.input(3),
                                                        .inverse_deviation = at.input(4),
                                                        .dx = at.output(0),
                                                        .dscale = at.output(1),
                                                        .dbias = at.output(2)};
            });
    }

    const Program& program_;
    const Operation& operation_;
};

}  // namespace

Layer norm_layer(const Program& program, const Operation& operation) {
    return for_layer_type(program.values[operation.inputs[0]].type, NormLayers(program, operation));
}

}  // namespace wavetile::graph::detail
