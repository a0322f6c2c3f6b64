#include "net/layer_sections.hpp"

#include <utility>

#include "wavetile/problem/conv_validation.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler::net {

namespace {

using Pair = Array<Long, 2>;

/// Within the range of a `float`.
constexpr double largest_real = 1e38;

void require(const Section& section, const Layer& layer, const Status& status) {
    if (status) return;
    section.fail("on an input of " + lengths_text(layer.input) + ", " + status.message());
}

Pair image_of(const TensorShape& shape) { return {shape.lengths[2], shape.lengths[3]}; }

TensorShape output_of(const Layer& layer, Long channels, const Pair& image, ChannelOrder order) {
    return TensorShape::images({layer.input.lengths[0], channels, image[0], image[1]}, order);
}

/// `key` sets both axes, and `key_h` and `key_w` one each.
Pair read_pair(Section& section, const std::string& key, Long otherwise, Long least) {
    return {section.whole(key + ' ' + key + "_h", otherwise, least, int_max),
            section.whole(key + ' ' + key + "_w", otherwise, least, int_max)};
}

struct WindowDefaults {
    Long size;
    Long pad;
    Long stride;
};

/// The keys that convolutions and pooling have in common.
struct WindowKeys {
    WindowKeys(Section& section, const WindowDefaults& defaults)
        : size(read_pair(section, "kernel_size", defaults.size, /*least=*/1)),
          pad(read_pair(section, "pad", defaults.pad, /*least=*/0)),
          stride(read_pair(section, "stride", defaults.stride, /*least=*/1)) {}

    void check_output(const Section& section, const Layer& layer, int axis, Long length) const {
        if (length > 0) return;
        section.fail("kernel_size " + std::to_string(size[axis]) + " with pad " +
                     std::to_string(pad[axis]) + " leaves no " + (axis == 0 ? "rows" : "columns") +
                     " of an input of " + lengths_text(layer.input));
    }

    Pair size;
    Pair pad;
    Pair stride;
};

void read_convolution(Section& section, ChannelOrder order, Layer& layer) {
    enum class Mode { plain, flipped, transposed };
    const auto mode = section.choice<Mode>("conv_mode", {{"cross_correlation", Mode::plain},
                                                         {"convolution", Mode::flipped},
                                                         {"transpose", Mode::transposed}});
    const Long filters = section.whole("num_output", 32, 1, int_max);
    const WindowKeys window(section, {.size = 5, .pad = 2, .stride = 1});
    ConvolutionLayer convolution{.is_transposed = mode == Mode::transposed,
                                 .has_data_gradient = section.flag("propagation")};
    // These name cuDNN's algorithms, so they are read only to make them known keys.
    section.text("algo algod conv_fwd_pref conv_bwd_filter_pref conv_bwd_data_pref");

    const Pair input = image_of(layer.input);
    Pair output{};
    for (int axis = 0; axis < 2; ++axis) {
        const Long excess = 2 * window.pad[axis] - window.size[axis];
        if (convolution.is_transposed) {
            if (input[axis] > largest_argument / window.stride[axis]) {
                section.fail("on an input of " + lengths_text(layer.input) + ", stride " +
                             std::to_string(window.stride[axis]) +
                             " makes the output's size overflow");
            }
            output[axis] = (input[axis] - 1) * window.stride[axis] - excess;
        } else if (input[axis] + excess >= 0) {
            output[axis] = (input[axis] + excess) / window.stride[axis] + 1;
        }
        window.check_output(section, layer, axis, output[axis]);
    }
    ConvProblem<2>& problem = convolution.problem;
    problem.batch = layer.input.lengths[0];
    problem.in_channels = layer.input.lengths[1];
    problem.out_channels = filters;
    problem.input = convolution.is_transposed ? output : input;
    problem.filter = window.size;
    problem.stride = window.stride;
    problem.pad_before = problem.pad_after = window.pad;
    problem.flip_filter = mode == Mode::flipped;
    if (convolution.is_transposed) std::swap(problem.in_channels, problem.out_channels);
    require(section, layer, validate(problem, ConvDirection::forward));
    layer.output = output_of(layer, filters, output, order);
    layer.kind = convolution;
}

void read_pooling(Section& section, ChannelOrder order, Layer& layer) {
    const auto mode = section.choice<PoolMode>(
        "pool_mode", {{"max", PoolMode::max},
                      {"avg_include_padding", PoolMode::average_with_padding},
                      {"avg_exclude_padding", PoolMode::average},
                      {"avg", PoolMode::average}});
    const WindowKeys window(section, {.size = 3, .pad = 0, .stride = 2});
    PoolProblem<2> problem{.batch = layer.input.lengths[0],
                           .channels = layer.input.lengths[1],
                           .order = order,
                           .mode = mode,
                           .input = image_of(layer.input),
                           .window = window.size,
                           .stride = window.stride,
                           .pad_before = window.pad};
    for (int axis = 0; axis < 2; ++axis) {
        if (window.pad[axis] >= window.size[axis]) {
            section.fail("pad is " + std::to_string(window.pad[axis]) +
                         ", but must be less than kernel_size, " +
                         std::to_string(window.size[axis]));
        }
        // DNNMark rounds up, as Caffe does. A last window that would have no real element goes.
        const Long stride = window.stride[axis];
        const Long end = window.pad[axis] + problem.input[axis];
        const Long room = end + window.pad[axis] - window.size[axis];
        const Long steps =
            min(room > 0 ? ceil_div(room, stride) : room / stride, (end - 1) / stride);
        window.check_output(section, layer, axis, steps + 1);
        problem.pad_after[axis] = max<Long>(steps * stride + window.size[axis] - end, 0);
    }
    require(section, layer, validate(problem));
    layer.output = problem.output_shape();
    layer.kind = problem;
}

void read_lrn(Section& section, ChannelOrder order, Layer& layer) {
    const auto region =
        section.choice<LrnRegion>("lrn_mode", {{"cross_channel_dim1", LrnRegion::across_channels},
                                               {"within_channel", LrnRegion::within_channel}});
    const LrnProblem problem{
        .batch = layer.input.lengths[0],
        .channels = layer.input.lengths[1],
        .order = order,
        .image = image_of(layer.input),
        .region = region,
        .size = section.whole("local_size", 5, 1, int_max),
        .alpha = static_cast<float>(section.real("alpha", 1e-4, 0, largest_real)),
        .beta = static_cast<float>(section.real("beta", 0.75, 0, largest_real)),
        .k = static_cast<float>(section.real("k", 2, 1 / largest_real, largest_real))};
    require(section, layer, validate(problem));
    layer.kind = problem;
}

void read_activation(Section& section, ChannelOrder /*order*/, Layer& layer) {
    using Mode = ActivationLayer::Mode;
    const auto mode = section.choice<Mode>("activation_mode", {{"relu", Mode::relu},
                                                               {"sigmoid", Mode::sigmoid},
                                                               {"tanh", Mode::tanh},
                                                               {"clipped_relu", Mode::clipped_relu},
                                                               {"soft_relu", Mode::soft_relu}});
    layer.kind = ActivationLayer{
        .mode = mode, .ceiling = static_cast<float>(section.real("ceiling", 6, 0, largest_real))};
}

void read_fully_connected(Section& section, ChannelOrder order, Layer& layer) {
    const Long outputs = section.whole("num_output", 4096, 1, int_max);
    const Long features = layer.input.size() / layer.input.lengths[0];
    require(section, layer,
            validate(TensorShape::packed({outputs, features}), "the weight matrix"));
    layer.output = output_of(layer, outputs, {1, 1}, order);
    layer.kind = FullyConnectedLayer{};
}

void read_softmax(Section& section, ChannelOrder /*order*/, Layer& layer) {
    const auto axes = section.choice<AxisSet>(
        "softmax_mode", {{"channel", AxisSet{1}}, {"instance", AxisSet{1, 2, 3}}});
    const bool is_logarithmic =
        section.choice<bool>("softmax_algo", {{"accurate", false}, {"fast", false}, {"log", true}});
    layer.kind =
        SoftmaxProblem{.shape = layer.input, .axes = axes, .is_logarithmic = is_logarithmic};
}

void read_batch_norm(Section& section, ChannelOrder /*order*/, Layer& layer) {
    const auto mode = section.choice<BatchNormMode>(
        "batchnorm_mode",
        {{"per_activation", BatchNormMode::per_activation}, {"spatial", BatchNormMode::spatial}});
    layer.kind = BatchNormLayer{
        .problem = {.shape = layer.input,
                    .mode = mode,
                    .epsilon =
                        static_cast<float>(section.real("epsilon", 1e-5, 1e-5, largest_real)),
                    .momentum = static_cast<float>(section.real("exp_avg_factor", 1, 0, 1))},
        .saves_statistics = section.flag("save_intermediates")};
}

/// DNNMark has no such section.
void read_layer_norm(Section& section, ChannelOrder /*order*/, Layer& layer) {
    const auto kind = section.choice<NormKind>(
        "layernorm_mode", {{"layer", NormKind::layer}, {"rms", NormKind::rms}});
    layer.kind = LayerNormProblem{
        .shape = layer.input,
        .axes = {1, 2, 3},
        .kind = kind,
        .epsilon = static_cast<float>(section.real("epsilon", 1e-5, 0, largest_real))};
}

void read_dropout(Section& section, ChannelOrder /*order*/, Layer& layer) {
    const Long seed = section.whole("random_seed", 0, -largest_argument, largest_argument);
    layer.kind = DropoutLayer{.probability = section.real("dropout_probability", 0.5, 0, 1),
                              .seed = static_cast<UnsignedLong>(seed)};
}

void read_bypass(Section& /*section*/, ChannelOrder /*order*/, Layer& layer) {
    layer.kind = BypassLayer{};
}

}  // namespace

LayerReader reader_for(const Section& section) {
    std::string headings = "[DNNMark]";
    for (const auto& [heading, reader] :
         {std::pair<const char*, LayerReader>{"Convolution", read_convolution},
          {"Pooling", read_pooling},
          {"LRN", read_lrn},
          {"Activation", read_activation},
          {"FullyConnected", read_fully_connected},
          {"Softmax", read_softmax},
          {"BatchNorm", read_batch_norm},
          {"LayerNorm", read_layer_norm},
          {"Dropout", read_dropout},
          {"Bypass", read_bypass}}) {
        if (equal_ignoring_case(section.heading(), heading)) return reader;
        headings.append(" [").append(heading).append("]");
    }
    section.fail("there is no section " + echoed(section.heading()) +
                 "; the sections are: " + headings);
}

}  // namespace wavetile::profiler::net
