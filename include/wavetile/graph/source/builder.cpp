#include "wavetile/graph/builder.hpp"

#include <cctype>
#include <set>

namespace wavetile::graph::detail {

namespace {

/// Gives the node a virtual output, if it is wanted.
TensorPointer new_output(Node& node, const std::string& slot, bool is_wanted = true) {
    if (!is_wanted) return nullptr;
    std::string name = node.name + "::";
    for (const char letter : slot) name += static_cast<char>(std::toupper(letter));
    return node.outputs[slot] =
               Builder::tensor(TensorAttributes().set_name(name).set_is_virtual(true));
}

Builder::Tensors<3> new_gradients(Node& node, bool has_bias = true) {
    return {new_output(node, "dx"), new_output(node, "dscale"),
            new_output(node, "dbias", has_bias)};
}

bool is_training(const Node& node) {
    return node.parameters.forward_phase == NormFwdPhase::TRAINING;
}

}  // namespace

std::vector<TensorPointer> Description::tensors() const {
    std::vector<TensorPointer> all;
    std::set<TensorPointer> seen;
    for (const Node& node : nodes) {
        for (const Slots* slots : {&node.inputs, &node.outputs}) {
            for (const auto& [slot, tensor] : *slots) {
                if (seen.insert(tensor).second) all.push_back(tensor);
            }
        }
    }
    return all;
}

Node& Builder::add(NodeKind kind, const Node& settings, const Slots& inputs) {
    Node& node = description_.nodes.emplace_back(settings);
    node.kind = kind;
    if (node.name.empty()) {
        node.name = name_of(kind) + '_' + std::to_string(description_.nodes.size() - 1);
    }
    for (const auto& [slot, input] : inputs) {
        if (input) node.inputs[slot] = input;
    }
    return node;
}

TensorPointer Builder::tensor(const TensorAttributes& attributes) {
    return std::make_shared<TensorAttributes>(attributes);
}

TensorPointer Builder::tensor_like(Tensor other, const std::string& name) {
    return other ? tensor(TensorAttributes(*other).clear_uid().set_name(name)) : nullptr;
}

TensorPointer Builder::conv_fprop(Tensor x, Tensor w, const ConvFpropAttributes& attributes) {
    return new_output(add(NodeKind::ConvolutionFprop, attributes.node(), {{"x", x}, {"w", w}}),
                      "y");
}

TensorPointer Builder::conv_dgrad(Tensor dy, Tensor w, const ConvDgradAttributes& attributes) {
    return new_output(add(NodeKind::ConvolutionDgrad, attributes.node(), {{"dy", dy}, {"w", w}}),
                      "dx");
}

TensorPointer Builder::conv_wgrad(Tensor dy, Tensor x, const ConvWgradAttributes& attributes) {
    return new_output(add(NodeKind::ConvolutionWgrad, attributes.node(), {{"dy", dy}, {"x", x}}),
                      "dw");
}

TensorPointer Builder::matmul(Tensor a, Tensor b, const MatmulAttributes& attributes) {
    return new_output(add(NodeKind::Matmul, attributes.node(), {{"a", a}, {"b", b}}), "c");
}

TensorPointer Builder::pointwise(Tensor a, const PointwiseAttributes& attributes) {
    return pointwise(a, nullptr, nullptr, attributes);
}

TensorPointer Builder::pointwise(Tensor a, Tensor b, const PointwiseAttributes& attributes) {
    return pointwise(a, b, nullptr, attributes);
}

TensorPointer Builder::pointwise(Tensor a, Tensor b, Tensor c,
                                 const PointwiseAttributes& attributes) {
    return new_output(
        add(NodeKind::Pointwise, attributes.node(), {{"in_0", a}, {"in_1", b}, {"in_2", c}}),
        "out_0");
}

TensorPointer Builder::reduction(Tensor x, const ReductionAttributes& attributes) {
    return new_output(add(NodeKind::Reduction, attributes.node(), {{"x", x}}), "y");
}

TensorPointer Builder::reduction(Tensor x, Tensor y, const ReductionAttributes& attributes) {
    Node& node = add(NodeKind::Reduction, attributes.node(), {{"x", x}});
    if (y) node.outputs["y"] = y;
    return y;
}

Builder::Tensors<5> Builder::batchnorm(Tensor x, Tensor scale, Tensor bias,
                                       const BatchnormAttributes& attributes) {
    Node& node =
        add(NodeKind::Batchnorm, attributes.node(), {{"x", x}, {"scale", scale}, {"bias", bias}});
    const bool has_running = node.tensor("prev_running_mean") &&
                             node.tensor("prev_running_variance") && node.tensor("momentum");
    return {new_output(node, "y"), new_output(node, "mean"), new_output(node, "inv_variance"),
            new_output(node, "next_running_mean", has_running),
            new_output(node, "next_running_variance", has_running)};
}

TensorPointer Builder::batchnorm_inference(Tensor x, Tensor mean, Tensor inv_variance, Tensor scale,
                                           Tensor bias,
                                           const BatchnormInferenceAttributes& attributes) {
    const Slots inputs{
        {"x", x}, {"mean", mean}, {"inv_variance", inv_variance}, {"scale", scale}, {"bias", bias}};
    return new_output(add(NodeKind::BatchnormInference, attributes.node(), inputs), "y");
}

TensorPointer Builder::batchnorm_inference_variance_ext(
    Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, Tensor epsilon,
    const BatchnormInferenceAttributesVarianceExt& attributes) {
    const Slots inputs{{"x", x},         {"mean", mean}, {"variance", variance},
                       {"scale", scale}, {"bias", bias}, {"epsilon", epsilon}};
    return new_output(add(NodeKind::BatchnormInferenceVarianceExt, attributes.node(), inputs), "y");
}

Builder::Tensors<3> Builder::batchnorm_backward(Tensor dy, Tensor x, Tensor scale,
                                                const BatchnormBackwardAttributes& attributes) {
    return new_gradients(add(NodeKind::BatchnormBackward, attributes.node(),
                             {{"dy", dy}, {"x", x}, {"scale", scale}}));
}

Builder::Tensors<3> Builder::layernorm(Tensor x, Tensor scale, Tensor bias,
                                       const LayernormAttributes& attributes) {
    Node& node =
        add(NodeKind::Layernorm, attributes.node(), {{"x", x}, {"scale", scale}, {"bias", bias}});
    return {new_output(node, "y"), new_output(node, "mean", is_training(node)),
            new_output(node, "inv_variance", is_training(node))};
}

Builder::Tensors<3> Builder::layernorm_backward(Tensor dy, Tensor x, Tensor scale,
                                                const LayernormBackwardAttributes& attributes) {
    return new_gradients(add(NodeKind::LayernormBackward, attributes.node(),
                             {{"dy", dy}, {"x", x}, {"scale", scale}}));
}

Builder::Tensors<2> Builder::rmsnorm(Tensor x, Tensor scale, const RMSNormAttributes& attributes) {
    Node& node = add(NodeKind::RMSNorm, attributes.node(), {{"x", x}, {"scale", scale}});
    return {new_output(node, "y"), new_output(node, "inv_rms", is_training(node))};
}

Builder::Tensors<3> Builder::rmsnorm_backward(Tensor dy, Tensor x, Tensor scale, Tensor inv_rms,
                                              const RMSNormBackwardAttributes& attributes) {
    return new_gradients(add(NodeKind::RMSNormBackward, attributes.node(),
                             {{"dy", dy}, {"x", x}, {"scale", scale}, {"inv_rms", inv_rms}}),
                         attributes.get_compute_dbias());
}

Builder::Tensors<2> Builder::resample(Tensor x, const ResampleFwdAttributes& attributes) {
    Node& node = add(NodeKind::ResampleFwd, attributes.node(), {{"x", x}});
    const bool has_index =
        attributes.get_generate_index() && attributes.get_resample_mode() == ResampleMode::MAXPOOL;
    return {new_output(node, "y"), new_output(node, "index", has_index)};
}

TensorPointer Builder::resample_bwd(Tensor dy, const ResampleBwdAttributes& attributes,
                                    Tensor index) {
    return new_output(add(NodeKind::ResampleBwd, attributes.node(), {{"dy", dy}, {"index", index}}),
                      "dx");
}

}  // namespace wavetile::graph::detail
