// The settings of each kind of node, with setters that chain.
#pragma once

#include <string>
#include <utility>

#include "wavetile/graph/node.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WAVETILE_GRAPH_SETTING(name, field)                       \
    auto& set_##name(decltype(detail::Parameters::field) value) { \
        this->node_.parameters.field = std::move(value);          \
        return this->self();                                      \
    }                                                             \
    const auto& get_##name() const { return this->node_.parameters.field; }

#define WAVETILE_GRAPH_INPUT(slot)                                                               \
    auto& set_##slot(TensorPointer tensor) { return this->set_input(#slot, std::move(tensor)); } \
    TensorPointer get_##slot() const { return this->node_.tensor(#slot); }
// NOLINTEND(bugprone-macro-parentheses)

namespace wavetile::graph {

namespace detail {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `{}` must make any attributes.
template <class Derived>
class Attributes {
public:
    Derived& set_name(std::string name) {
        node_.name = std::move(name);
        return self();
    }
    Derived& set_compute_data_type(DataType type) {
        node_.compute_type = type;
        return self();
    }
    const std::string& get_name() const { return node_.name; }
    DataType get_compute_data_type() const { return node_.compute_type; }
    const Node& node() const { return node_; }

protected:
    Derived& self() { return static_cast<Derived&>(*this); }
    Derived& set_input(const char* slot, TensorPointer tensor) {
        node_.inputs.erase(slot);
        if (tensor) node_.inputs.emplace(slot, std::move(tensor));
        return self();
    }

    Node node_;
};

template <class Derived>
struct WindowAttributes : Attributes<Derived> {
    WAVETILE_GRAPH_SETTING(pre_padding, pre_padding)
    WAVETILE_GRAPH_SETTING(post_padding, post_padding)
    WAVETILE_GRAPH_SETTING(stride, stride)
    Derived& set_padding(const Sizes& padding) {
        return set_pre_padding(padding).set_post_padding(padding);
    }
};

template <class Derived>
struct ConvolutionAttributes : WindowAttributes<Derived> {
    WAVETILE_GRAPH_SETTING(dilation, dilation)
    WAVETILE_GRAPH_SETTING(convolution_mode, convolution_mode)
};

template <class Derived>
struct ResampleAttributes : WindowAttributes<Derived> {
    WAVETILE_GRAPH_SETTING(window, window)
    WAVETILE_GRAPH_SETTING(resample_mode, resample_mode)
    WAVETILE_GRAPH_SETTING(resampling_mode, resample_mode)
    WAVETILE_GRAPH_SETTING(padding_mode, padding_mode)
};

template <class Derived>
struct NormAttributes : Attributes<Derived> {
    WAVETILE_GRAPH_INPUT(epsilon)
    Derived& set_epsilon(float epsilon) {
        return set_epsilon(std::make_shared<TensorAttributes>(epsilon));
    }
};

template <class Derived>
struct NormBackwardAttributes : NormAttributes<Derived> {
    WAVETILE_GRAPH_INPUT(mean)
    WAVETILE_GRAPH_INPUT(inv_variance)
    /// If they are not set, the node finds them again from `x` and epsilon.
    Derived& set_saved_mean_and_inv_variance(TensorPointer mean, TensorPointer inv_variance) {
        return set_mean(std::move(mean)).set_inv_variance(std::move(inv_variance));
    }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace detail

struct ConvFpropAttributes : detail::ConvolutionAttributes<ConvFpropAttributes> {};
struct ConvDgradAttributes : detail::ConvolutionAttributes<ConvDgradAttributes> {};
struct ConvWgradAttributes : detail::ConvolutionAttributes<ConvWgradAttributes> {};

struct MatmulAttributes : detail::Attributes<MatmulAttributes> {};

struct PointwiseAttributes : detail::Attributes<PointwiseAttributes> {
    WAVETILE_GRAPH_SETTING(mode, pointwise_mode)
    WAVETILE_GRAPH_SETTING(axis, axis)
    WAVETILE_GRAPH_SETTING(relu_lower_clip, relu_lower_clip)
    WAVETILE_GRAPH_SETTING(relu_upper_clip, relu_upper_clip)
    WAVETILE_GRAPH_SETTING(relu_lower_clip_slope, relu_lower_clip_slope)
    WAVETILE_GRAPH_SETTING(swish_beta, swish_beta)
    WAVETILE_GRAPH_SETTING(elu_alpha, elu_alpha)
    WAVETILE_GRAPH_SETTING(softplus_beta, softplus_beta)
};

struct ReductionAttributes : detail::Attributes<ReductionAttributes> {
    WAVETILE_GRAPH_SETTING(mode, reduction_mode)
    /// It has no effect, since every reduction is deterministic.
    ReductionAttributes& set_is_deterministic(bool /*is_deterministic*/) { return *this; }
};

struct BatchnormAttributes : detail::NormAttributes<BatchnormAttributes> {
    WAVETILE_GRAPH_INPUT(prev_running_mean)
    WAVETILE_GRAPH_INPUT(prev_running_variance)
    WAVETILE_GRAPH_INPUT(momentum)
    BatchnormAttributes& set_previous_running_stats(TensorPointer mean, TensorPointer variance,
                                                    TensorPointer momentum) {
        return set_prev_running_mean(std::move(mean))
            .set_prev_running_variance(std::move(variance))
            .set_momentum(std::move(momentum));
    }
};
struct BatchnormInferenceAttributes : detail::Attributes<BatchnormInferenceAttributes> {};
struct BatchnormInferenceAttributesVarianceExt
    : detail::Attributes<BatchnormInferenceAttributesVarianceExt> {};
struct BatchnormBackwardAttributes : detail::NormBackwardAttributes<BatchnormBackwardAttributes> {};

struct LayernormAttributes : detail::NormAttributes<LayernormAttributes> {
    WAVETILE_GRAPH_SETTING(forward_phase, forward_phase)
};
struct LayernormBackwardAttributes : detail::NormBackwardAttributes<LayernormBackwardAttributes> {
    WAVETILE_GRAPH_SETTING(normalized_dim_count, normalized_dim_count)
};

struct RMSNormAttributes : detail::NormAttributes<RMSNormAttributes> {
    WAVETILE_GRAPH_SETTING(forward_phase, forward_phase)
    WAVETILE_GRAPH_INPUT(bias)
};

class RMSNormBackwardAttributes : public detail::Attributes<RMSNormBackwardAttributes> {
public:
    RMSNormBackwardAttributes& set_compute_dbias(bool computes) {
        computes_dbias_ = computes;
        return *this;
    }
    /// A setter despite its name, as in hipDNN and cuDNN's front end.
    RMSNormBackwardAttributes& has_dbias(bool computes) { return set_compute_dbias(computes); }
    bool get_compute_dbias() const { return computes_dbias_; }

private:
    bool computes_dbias_ = false;
};

class ResampleFwdAttributes : public detail::ResampleAttributes<ResampleFwdAttributes> {
public:
    /// Only `MAXPOOL` has an index.
    ResampleFwdAttributes& set_generate_index(bool generates) {
        generates_index_ = generates;
        return *this;
    }
    ResampleFwdAttributes& set_is_inference(bool is_inference) {
        return set_generate_index(!is_inference);
    }
    bool get_generate_index() const { return generates_index_; }

private:
    bool generates_index_ = false;
};
struct ResampleBwdAttributes : detail::ResampleAttributes<ResampleBwdAttributes> {};

}  // namespace wavetile::graph

#undef WAVETILE_GRAPH_SETTING
#undef WAVETILE_GRAPH_INPUT
