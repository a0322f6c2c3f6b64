// The methods of `Graph` that add tensors and nodes. Nothing is checked until `validate`.
#pragma once

#include <array>
#include <string>

#include "wavetile/graph/attributes.hpp"

namespace wavetile::graph::detail {

/// Each node's method returns its outputs, which start virtual. One that the node does not produce
/// is null.
class Builder {
public:
    using Tensor = const TensorPointer&;
    template <std::size_t count>
    using Tensors = std::array<TensorPointer, count>;

    /// A graph also takes tensors that were made in any other way.
    static TensorPointer tensor(const TensorAttributes& attributes);
    /// A copy without the uid.
    static TensorPointer tensor_like(Tensor other, const std::string& name = "");

    TensorPointer conv_fprop(Tensor x, Tensor w, const ConvFpropAttributes& attributes);
    TensorPointer conv_dgrad(Tensor dy, Tensor w, const ConvDgradAttributes& attributes);
    TensorPointer conv_wgrad(Tensor dy, Tensor x, const ConvWgradAttributes& attributes);
    TensorPointer matmul(Tensor a, Tensor b, const MatmulAttributes& attributes);

    /// A backward activation takes `dy` and then the forward input. A condition comes last.
    TensorPointer pointwise(Tensor a, const PointwiseAttributes& attributes);
    TensorPointer pointwise(Tensor a, Tensor b, const PointwiseAttributes& attributes);
    TensorPointer pointwise(Tensor a, Tensor b, Tensor c, const PointwiseAttributes& attributes);

    /// The output's dims say which axes are reduced.
    TensorPointer reduction(Tensor x, const ReductionAttributes& attributes);
    TensorPointer reduction(Tensor x, Tensor y, const ReductionAttributes& attributes);

    /// y, mean, inv_variance, next_running_mean, next_running_variance
    Tensors<5> batchnorm(Tensor x, Tensor scale, Tensor bias,
                         const BatchnormAttributes& attributes);
    TensorPointer batchnorm_inference(Tensor x, Tensor mean, Tensor inv_variance, Tensor scale,
                                      Tensor bias, const BatchnormInferenceAttributes& attributes);
    TensorPointer batchnorm_inference_variance_ext(
        Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, Tensor epsilon,
        const BatchnormInferenceAttributesVarianceExt& attributes);
    /// dx, dscale, dbias, here and in the other backward norms
    Tensors<3> batchnorm_backward(Tensor dy, Tensor x, Tensor scale,
                                  const BatchnormBackwardAttributes& attributes);

    /// y, mean, inv_variance
    Tensors<3> layernorm(Tensor x, Tensor scale, Tensor bias,
                         const LayernormAttributes& attributes);
    Tensors<3> layernorm_backward(Tensor dy, Tensor x, Tensor scale,
                                  const LayernormBackwardAttributes& attributes);
    /// y, inv_rms
    Tensors<2> rmsnorm(Tensor x, Tensor scale, const RMSNormAttributes& attributes);
    Tensors<3> rmsnorm_backward(Tensor dy, Tensor x, Tensor scale, Tensor inv_rms,
                                const RMSNormBackwardAttributes& attributes);

    /// y, index
    Tensors<2> resample(Tensor x, const ResampleFwdAttributes& attributes);
    TensorPointer resample_bwd(Tensor dy, const ResampleBwdAttributes& attributes,
                               Tensor index = nullptr);

    /// For the library's tests and benchmarks, and not stable.
    const Description& description() const { return description_; }

protected:
    Description description_;

private:
    Node& add(NodeKind kind, const Node& settings, const Slots& inputs);
};

}  // namespace wavetile::graph::detail
