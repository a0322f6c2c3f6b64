// Each kind of node's rules: its slots, its parameters, and its outputs' dims and strides.
#include <algorithm>
#include <limits>

#include "wavetile/graph/source/failure.hpp"
#include "wavetile/graph/source/validation.hpp"

namespace wavetile::graph::detail {

namespace {

using SlotNames = std::vector<std::string>;

struct Signature {
    SlotNames inputs;
    SlotNames outputs;
    SlotNames optional_inputs{};
    SlotNames optional_outputs{};
};

Signature signature_of(const Node& node) {
    const SlotNames gradients{"dx", "dscale", "dbias"};
    switch (node.kind) {
        case NodeKind::ConvolutionFprop: return {{"x", "w"}, {"y"}};
        case NodeKind::ConvolutionDgrad: return {{"dy", "w"}, {"dx"}};
        case NodeKind::ConvolutionWgrad: return {{"dy", "x"}, {"dw"}};
        case NodeKind::Matmul: return {{"a", "b"}, {"c"}};
        case NodeKind::Pointwise: return {{"in_0"}, {"out_0"}, {"in_1", "in_2"}};
        case NodeKind::Reduction: return {{"x"}, {"y"}};
        case NodeKind::Batchnorm:
            return {{"x", "scale", "bias", "epsilon"},
                    {"y", "mean", "inv_variance"},
                    {"prev_running_mean", "prev_running_variance", "momentum"},
                    {"next_running_mean", "next_running_variance"}};
        case NodeKind::BatchnormInference:
            return {{"x", "mean", "inv_variance", "scale", "bias"}, {"y"}};
        case NodeKind::BatchnormInferenceVarianceExt:
            return {{"x", "mean", "variance", "scale", "bias", "epsilon"}, {"y"}};
        case NodeKind::BatchnormBackward:
        case NodeKind::LayernormBackward:
            return {{"dy", "x", "scale"}, gradients, {"mean", "inv_variance", "epsilon"}};
        case NodeKind::Layernorm:
            return {{"x", "scale", "epsilon"}, {"y"}, {"bias"}, {"mean", "inv_variance"}};
        case NodeKind::RMSNorm: return {{"x", "scale", "epsilon"}, {"y"}, {"bias"}, {"inv_rms"}};
        case NodeKind::RMSNormBackward:
            return {{"dy", "x", "scale", "inv_rms"}, {"dx", "dscale"}, {}, {"dbias"}};
        case NodeKind::ResampleFwd: return {{"x"}, {"y"}, {}, {"index"}};
        case NodeKind::ResampleBwd: return {{"dy"}, {"dx"}, {"index"}};
    }
    return {};
}

void check_slots(const Slots& slots, const std::string& side, const SlotNames& needed,
                 const SlotNames& optional) {
    for (const std::string& slot : needed) {
        if (!slots.contains(slot)) {
            fail(ErrorCode::ATTRIBUTE_NOT_SET, ("it lacks its " + side + " ").append(slot));
        }
    }
    for (const auto& [slot, tensor] : slots) {
        if (std::ranges::count(needed, slot) + std::ranges::count(optional, slot) == 0) {
            fail(ErrorCode::INVALID_VALUE, "it takes no " + side + " named " + in_quotes(slot));
        }
    }
}

/// With ones in front, as broadcasting sees it.
Sizes widened(Sizes dims, std::size_t rank) {
    if (dims.size() < rank) dims.insert(dims.begin(), rank - dims.size(), 1);
    return dims;
}

bool broadcasts_to(const Sizes& dims, const Sizes& whole) {
    return std::ranges::equal(widened(dims, whole.size()), whole,
                              [](auto own, auto wanted) { return own == 1 || own == wanted; });
}

class NodeRules {
public:
    NodeRules(const Node& node, const Conventions& conventions)
        : node_(node), given_(node.parameters), conventions_(conventions) {}

    void apply() const {
        const Signature signature = signature_of(node_);
        check_slots(node_.inputs, "input", signature.inputs, signature.optional_inputs);
        check_slots(node_.outputs, "output", signature.outputs, signature.optional_outputs);
        switch (node_.kind) {
            case NodeKind::ConvolutionFprop: convolution("x", "w", "y"); break;
            case NodeKind::ConvolutionDgrad: convolution("dx", "w", "dy"); break;
            case NodeKind::ConvolutionWgrad: convolution("x", "dw", "dy"); break;
            case NodeKind::Matmul: matmul(); break;
            case NodeKind::Pointwise: pointwise(); break;
            case NodeKind::Reduction: reduction(); break;
            case NodeKind::Batchnorm:
            case NodeKind::BatchnormInference:
            case NodeKind::BatchnormInferenceVarianceExt:
            case NodeKind::BatchnormBackward: batch_norm(); break;
            case NodeKind::Layernorm:
            case NodeKind::LayernormBackward:
            case NodeKind::RMSNorm:
            case NodeKind::RMSNormBackward: layer_norm(); break;
            case NodeKind::ResampleFwd: resample("x", "y"); break;
            case NodeKind::ResampleBwd: resample("dx", "dy"); break;
        }
    }

private:
    bool has(Slot slot) const { return node_.tensor(slot) != nullptr; }
    const Sizes& dims(Slot slot) const { return node_.tensor(slot)->get_dim(); }
    Sizes order(Slot slot) const { return order_of_strides(node_.tensor(slot)->get_stride()); }
    Sizes image_order(Slot slot) const {
        return conventions_.gives_channels_last ? channels_last_order(dims(slot).size())
                                                : order(slot);
    }
    std::string described(Slot slot) const {
        return slot + ", " + label_of(*node_.tensor(slot)) + ", has dims " + text_of(dims(slot));
    }
    [[noreturn]] void mismatch(Slot slot, const std::string& rule) const {
        fail(ErrorCode::INVALID_VALUE, described(slot) + ", but " + rule);
    }
    static void need(bool is_set, const std::string& what) {
        if (!is_set) fail(ErrorCode::ATTRIBUTE_NOT_SET, "its " + what + " is not set");
    }

    /// An output gets these dims if it has none. Any tensor must then have them.
    void settle(Slot slot, const Sizes& wanted, const Sizes& default_order) const {
        if (!has(slot)) return;
        TensorAttributes& tensor = *node_.tensor(slot);
        if (dims(slot).empty()) tensor.set_dim(wanted);
        if (dims(slot) != wanted) mismatch(slot, "the other tensors make that " + text_of(wanted));
        if (tensor.get_stride().empty()) tensor.set_stride(packed_strides(wanted, default_order));
    }

    /// The same, but leading ones may be left out.
    void settle_loosely(Slot slot, const Sizes& wanted, const Sizes& default_order) const {
        if (has(slot) && !dims(slot).empty() && widened(dims(slot), wanted.size()) == wanted) {
            settle(slot, dims(slot), dims(slot).size() == wanted.size() ? default_order : Sizes{});
        } else {
            settle(slot, wanted, default_order);
        }
    }

    // Convolution and resampling.

    /// Kernels count pixels in 32 bits, and the sums below then fit 64.
    static constexpr std::int64_t longest = std::numeric_limits<std::int32_t>::max();

    void check_image(Slot slot, std::size_t rank) const {
        const Sizes& own = dims(slot);
        if (own.size() != rank || rank < 3 || rank > 5) {
            mismatch(slot, "the node's tensors must all have 3, 4 or 5 dims");
        }
        if (std::ranges::min(own) < 1 || *std::max_element(own.begin() + 2, own.end()) > longest) {
            mismatch(slot, "each must be from 1 to 2^31 - 1");
        }
    }

    static void check_list(const std::string& name, const Sizes& list, std::size_t rank,
                           std::int64_t least) {
        need(!list.empty(), name);
        if (list.size() != rank - 2 || std::ranges::min(list) < least ||
            std::ranges::max(list) > longest) {
            fail(ErrorCode::INVALID_VALUE, "its " + name + " is " + text_of(list) +
                                               ", but must have " + std::to_string(rank - 2) +
                                               " numbers from " + std::to_string(least) +
                                               " to 2^31 - 1");
        }
    }

    void check_windows(std::size_t rank) const {
        for (const Slots* slots : {&node_.inputs, &node_.outputs}) {
            for (const auto& [slot, tensor] : *slots) {
                if (!tensor->get_dim().empty()) check_image(slot, rank);
            }
        }
        check_list("pre_padding", given_.pre_padding, rank, 0);
        check_list("post_padding", given_.post_padding, rank, 0);
        check_list("stride", given_.stride, rank, 1);
    }

    std::int64_t padding(std::size_t axis) const {
        return given_.pre_padding[axis] + given_.post_padding[axis];
    }

    /// The image's dims, with a position for each window. `reach` is what a window spans.
    Sizes windows_over(Slot image, const Sizes& reach) const {
        Sizes positions = dims(image);
        for (std::size_t axis = 0; axis < reach.size(); ++axis) {
            const std::int64_t room = positions[axis + 2] + padding(axis) - reach[axis];
            if (room < 0) {
                mismatch(image,
                         "even with padding a window of " + text_of(reach) + " does not fit");
            }
            positions[axis + 2] = room / given_.stride[axis] + 1;
        }
        return positions;
    }

    /// The smallest image that has those windows.
    void infer_image(Slot image, Slot windows, const Sizes& reach, std::int64_t channels) const {
        if (!dims(image).empty()) return;
        Sizes lengths = dims(windows);
        lengths[1] = channels;
        for (std::size_t axis = 0; axis < reach.size(); ++axis) {
            lengths[axis + 2] =
                given_.stride[axis] * (lengths[axis + 2] - 1) + reach[axis] - padding(axis);
        }
        node_.tensor(image)->set_dim(lengths);
        check_image(image, lengths.size());
    }

    void infer_filter(Slot x, Slot w, Slot y) const {
        Sizes lengths{dims(y)[1], dims(x)[1]};
        for (std::size_t axis = 0; axis < given_.stride.size(); ++axis) {
            const std::int64_t reach =
                dims(x)[axis + 2] + padding(axis) - given_.stride[axis] * (dims(y)[axis + 2] - 1);
            lengths.push_back((reach - 1) / given_.dilation[axis] + 1);
        }
        node_.tensor(w)->set_dim(lengths);
        check_image(w, lengths.size());
    }

    /// The slots are those that play the forward convolution's three parts.
    void convolution(Slot x, Slot w, Slot y) const {
        const std::string& image = node_.inputs.contains(x) ? x : y;
        const std::size_t rank = dims(image).size();
        check_windows(rank);
        check_list("dilation", given_.dilation, rank, 1);
        need(given_.convolution_mode != ConvolutionMode::NOT_SET, "convolution mode");

        if (dims(w).empty()) infer_filter(x, w, y);
        Sizes reach;
        for (std::size_t axis = 0; axis < rank - 2; ++axis) {
            reach.push_back(given_.dilation[axis] * (dims(w)[axis + 2] - 1) + 1);
        }
        infer_image(x, y, reach, dims(w)[1]);
        if (dims(x)[1] % dims(w)[1] != 0 || dims(w)[0] % (dims(x)[1] / dims(w)[1]) != 0) {
            mismatch(w, "its channels do not make whole groups, since " + described(x));
        }
        Sizes output = windows_over(x, reach);
        output[1] = dims(w)[0];
        settle(y, output, image_order(image));
        settle(x, dims(x), image_order(image));
        settle(w, dims(w), image_order(image));
    }

    void resample(Slot x, Slot y) const {
        const std::string& image = node_.inputs.contains(x) ? x : y;
        check_windows(dims(image).size());
        check_list("window", given_.window, dims(image).size(), 1);
        need(given_.resample_mode != ResampleMode::NOT_SET, "resample mode");
        if (given_.resample_mode == ResampleMode::MAXPOOL) {
            need(has("index") || node_.kind == NodeKind::ResampleFwd, "index");
        } else if (has("index")) {
            fail(ErrorCode::INVALID_VALUE, "it has an index, which only MAXPOOL has");
        }
        infer_image(x, y, given_.window, dims(image)[1]);
        double pixels = 1;
        for (std::size_t axis = 0; axis < given_.window.size(); ++axis) {
            pixels *= static_cast<double>(dims(x)[axis + 2] + padding(axis));
        }
        if (pixels > longest) mismatch(x, "with padding an image must have under 2^31 pixels");
        settle(y, windows_over(x, given_.window), image_order(image));
        settle(x, dims(x), image_order(image));
        settle("index", dims(y), order(y));
    }

    // The others.

    void matmul() const {
        const std::size_t rank = std::max(dims("a").size(), dims("b").size());
        for (const char* slot : {"a", "b"}) {
            if (dims(slot).size() < 2) mismatch(slot, "a matrix needs two");
        }
        const Sizes a = widened(dims("a"), rank), b = widened(dims("b"), rank);
        if (a[rank - 1] != b[rank - 2]) {
            mismatch("b", "must have a row for each column of " + described("a"));
        }
        Sizes c = a;
        c[rank - 1] = b[rank - 1];
        for (std::size_t axis = 0; axis < rank - 2; ++axis) {
            c[axis] = std::max(a[axis], b[axis]);
            if (c[axis] % std::min(a[axis], b[axis]) == 0) continue;
            mismatch("b", "of two batch dims one must divide the other, and " + described("a"));
        }
        settle("c", c, {});
    }

    void pointwise() const {
        const int count = input_count(given_.pointwise_mode);
        need(count > 0, "mode");
        if (std::ssize(node_.inputs) != count || !has("in_" + std::to_string(count - 1))) {
            fail(ErrorCode::INVALID_VALUE, name_of(given_.pointwise_mode) + " takes " +
                                               std::to_string(count) + " inputs, but it has " +
                                               std::to_string(node_.inputs.size()));
        }
        std::string largest = "in_0";
        Sizes whole;
        for (const auto& [slot, tensor] : node_.inputs) {
            whole = widened(whole, dims(slot).size());
            const Sizes own = widened(dims(slot), whole.size());
            for (std::size_t axis = 0; axis < whole.size(); ++axis) {
                if (whole[axis] == 1) whole[axis] = own[axis];
            }
            if (!broadcasts_to(own, whole)) {
                mismatch(slot, "must broadcast with " + described(largest));
            }
            if (tensor->get_volume() > node_.tensor(largest)->get_volume()) largest = slot;
        }
        // An output may broadcast further.
        if (broadcasts_to(whole, dims("out_0"))) whole = dims("out_0");
        settle("out_0", whole, dims(largest).size() == whole.size() ? order(largest) : Sizes{});

        if (given_.pointwise_mode != PointwiseMode::GEN_INDEX) return;
        need(given_.axis.has_value(), "axis");
        if (*given_.axis < 0 || *given_.axis >= std::ssize(whole)) {
            mismatch("out_0", "the axis is " + std::to_string(*given_.axis));
        }
    }

    void reduction() const {
        need(given_.reduction_mode != ReductionMode::NOT_SET, "mode");
        if (dims("y").empty() && !conventions_.reduction_has_default_dims) {
            fail(ErrorCode::ATTRIBUTE_NOT_SET,
                 label_of(*node_.tensor("y")) + " needs dims, with 1 on the axes to reduce");
        }
        const Sizes kept = dims(dims("y").empty() ? "x" : "y");
        if (kept.size() != dims("x").size() || !broadcasts_to(kept, dims("x"))) {
            mismatch("y", "each must be 1 or the input's, and " + described("x"));
        }
        settle("y", kept, channels_last_order(kept.size()));
    }

    /// The rules that all the norms share, given the dims of their parameters and statistics.
    void norm(const Sizes& parameters, const Sizes& statistics, const Sizes& output_order) const {
        for (const char* slot : {"epsilon", "momentum"}) {
            if (!has(slot)) continue;
            if (node_.tensor(slot)->get_volume() != 1 || dims(slot).size() > dims("x").size()) {
                mismatch(slot, "must be a scalar");
            }
            if (!(node_.tensor(slot)->get_value().value_or(0) >= 0)) {
                fail(ErrorCode::INVALID_VALUE, std::string("its ") + slot + " must be at least 0");
            }
        }
        if (has("dy") && has("mean") != has("inv_variance")) {
            fail(ErrorCode::INVALID_VALUE, "it must have both mean and inv_variance, or neither");
        }
        for (const char* slot : {"y", "dy", "dx"}) settle(slot, dims("x"), output_order);
        for (const char* slot : {"scale", "bias"}) settle_loosely(slot, parameters, {});
        for (const char* slot : {"dscale", "dbias"}) {
            if (has(slot) && dims(slot).empty()) settle(slot, dims("scale"), order("scale"));
            settle_loosely(slot, parameters, output_order);
        }
        for (const char* slot :
             {"mean", "variance", "inv_variance", "inv_rms", "prev_running_mean",
              "prev_running_variance", "next_running_mean", "next_running_variance"}) {
            if (node_.outputs.contains(slot)) settle(slot, statistics, output_order);
            settle_loosely(slot, statistics, output_order);
        }
    }

    void batch_norm() const {
        if (dims("x").size() < 2) mismatch("x", "needs a batch and channels");
        const bool has_previous =
            has("prev_running_mean") && has("prev_running_variance") && has("momentum");
        if (has("next_running_mean") != has_previous ||
            has("next_running_variance") != has_previous) {
            fail(ErrorCode::INVALID_VALUE,
                 "its running outputs go with a previous mean, a previous variance and a momentum");
        }
        Sizes channels(dims("x").size(), 1);
        channels[1] = dims("x")[1];
        norm(channels, channels, image_order("x"));
    }

    void layer_norm() const {
        need(has("dy") || given_.forward_phase != NormFwdPhase::NOT_SET, "forward phase");
        if (!broadcasts_to(dims("scale"), dims("x"))) {
            mismatch("scale", "each must be 1 or the input's, and " + described("x"));
        }
        const Sizes parameters = widened(dims("scale"), dims("x").size());
        Sizes statistics = dims("x");
        for (std::int64_t axis = 0; axis < std::ssize(statistics); ++axis) {
            const auto count = given_.normalized_dim_count;
            if (count && statistics[axis] > 1 &&
                (parameters[axis] > 1) != (std::ssize(statistics) - axis <= *count)) {
                mismatch("scale", "normalized_dim_count is " + std::to_string(*count));
            }
            statistics[axis] /= parameters[axis];
        }
        norm(parameters, statistics, order("x"));
    }

    const Node& node_;
    const Parameters& given_;
    const Conventions& conventions_;
};

}  // namespace

void infer_outputs(const Node& node, const Conventions& conventions) {
    NodeRules(node, conventions).apply();
}

AxisSet normalised_axes(const Node& node) {
    const Sizes scale =
        widened(node.tensor("scale")->get_dim(), node.tensor("x")->get_dim().size());
    AxisSet axes;
    for (int axis = 0; axis < std::ssize(scale); ++axis) {
        if (scale[axis] > 1) axes.add(axis);
    }
    return axes;
}

}  // namespace wavetile::graph::detail
