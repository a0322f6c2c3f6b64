// A graph as plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wavetile/graph/tensor_attributes.hpp"
#include "wavetile/runtime/sorted_map.hpp"

namespace wavetile::graph::detail {

// NOLINTBEGIN(readability-identifier-naming): serialised graphs hold these names.
WAVETILE_GRAPH_ENUM(NodeKind, ConvolutionFprop, ConvolutionDgrad, ConvolutionWgrad, Matmul,
                    Pointwise, Reduction, Batchnorm, BatchnormInference,
                    BatchnormInferenceVarianceExt, BatchnormBackward, Layernorm, LayernormBackward,
                    RMSNorm, RMSNormBackward, ResampleFwd, ResampleBwd)
// NOLINTEND(readability-identifier-naming)

/// The settings of every kind of node. A node ignores those of the other kinds.
struct Parameters {
    Sizes pre_padding{};
    Sizes post_padding{};
    Sizes stride{};
    Sizes dilation{};
    Sizes window{};
    ConvolutionMode convolution_mode = ConvolutionMode::CROSS_CORRELATION;
    PointwiseMode pointwise_mode = PointwiseMode::NOT_SET;
    ReductionMode reduction_mode = ReductionMode::NOT_SET;
    NormFwdPhase forward_phase = NormFwdPhase::NOT_SET;
    ResampleMode resample_mode = ResampleMode::NOT_SET;
    PaddingMode padding_mode = PaddingMode::NOT_SET;
    std::optional<std::int64_t> axis{};
    std::optional<std::int64_t> normalized_dim_count{};
    std::optional<float> relu_lower_clip{};
    std::optional<float> relu_upper_clip{};
    std::optional<float> relu_lower_clip_slope{};
    std::optional<float> swish_beta{};
    std::optional<float> elu_alpha{};
    std::optional<float> softplus_beta{};
};

/// A node's tensors by their roles, such as "x" and "scale". One that is left out has no entry.
using Slots = wavetile::detail::SortedMap<std::string, TensorPointer>;

struct Node {
    NodeKind kind = NodeKind::Pointwise;
    std::string name{};
    DataType compute_type = DataType::NOT_SET;
    Slots inputs{};
    Slots outputs{};
    Parameters parameters{};

    /// An input or an output, or else null.
    TensorPointer tensor(const std::string& slot) const {
        for (const Slots* slots : {&inputs, &outputs}) {
            if (const auto found = slots->find(slot); found != slots->end()) return found->second;
        }
        return nullptr;
    }
};

/// A whole graph. Its nodes share their tensors with the caller.
struct Description {
    std::string name{};
    /// For tensors and nodes that name no type.
    DataType io_type = DataType::NOT_SET;
    DataType intermediate_type = DataType::NOT_SET;
    DataType compute_type = DataType::NOT_SET;
    std::optional<std::int64_t> preferred_engine{};
    std::vector<Node> nodes{};

    /// Every tensor once, in the order in which the nodes name them.
    std::vector<TensorPointer> tensors() const;
};

/// The defaults on which hipDNN and cuDNN's front end differ. Each compatibility layer has its own.
struct Conventions {
    /// Convolutions, batch norm and resampling give channels last whatever their input's layout.
    bool gives_channels_last = false;
    /// A reduction with no output dims keeps its input's, rather than being an error.
    bool reduction_has_default_dims = false;
    bool must_be_connected = false;
    /// Bytes hold the built plan as well as the graph.
    bool bytes_hold_plan = false;
    std::int64_t first_uid = 0;
    HeuristicMode heuristic = HeuristicMode::B;
    /// The code for a call of the life cycle that comes too early.
    ErrorCode out_of_order = ErrorCode::INVALID_VALUE;
};

}  // namespace wavetile::graph::detail
