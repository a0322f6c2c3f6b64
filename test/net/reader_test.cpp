// What the reader makes of DNNMark's files, good and bad.
#include <gmock/gmock.h>

#include <cstdlib>
#include <sstream>

#include "host/failure.hpp"
#include "net/network.hpp"

namespace wavetile::profiler::net {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Network read(const std::string& text, const ReadingOptions& options = {}) {
    std::istringstream stream(text);
    return read_network(stream, "f", options);
}

/// Its settings start on line 6.
std::string alone(const std::string& heading, const std::string& settings, int side = 8) {
    const std::string length = std::to_string(side);
    return '[' + heading + "]\nn=2\nc=3\nh=" + length + "\nw=" + length + '\n' + settings;
}

/// What follows it starts on line 10.
const std::string composed =
    "[DNNMark]\nrun_mode=composed\n" + alone("Bypass", "name=in\nprevious_layer=null\n");

/// A shape that repeats from one layer to the next is listed once.
std::vector<std::string> outputs_of(const Network& network) {
    std::vector<std::string> shapes;
    for (const Layer& layer : network) {
        const std::string shape = lengths_text(layer.output);
        if (shapes.empty() || shapes.back() != shape) shapes.push_back(shape);
    }
    return shapes;
}

template <class Kind>
Kind kind_of(const std::string& heading, const std::string& settings = "") {
    return std::get<Kind>(read(alone(heading, settings)).front().kind);
}

TEST(NetworkFile, HasDnnmarksDefaults) {
    const auto convolution = kind_of<ConvolutionLayer>("Convolution");
    EXPECT_EQ(convolution.problem.out_channels, 32);
    EXPECT_EQ(convolution.problem.filter, (Array<Long, 2>{5, 5}));
    EXPECT_EQ(convolution.problem.pad_after, (Array<Long, 2>{2, 2}));
    EXPECT_FALSE(convolution.problem.flip_filter);
    EXPECT_TRUE(convolution.has_data_gradient);
    const auto pooling = kind_of<PoolProblem<2>>("Pooling");
    EXPECT_EQ(pooling.mode, PoolMode::max);
    EXPECT_EQ(pooling.window, (Array<Long, 2>{3, 3}));
    EXPECT_EQ(pooling.stride, (Array<Long, 2>{2, 2}));
    const auto lrn = kind_of<LrnProblem>("LRN");
    EXPECT_EQ(std::tuple(lrn.size, lrn.alpha, lrn.beta, lrn.k), std::tuple(5, 1e-4F, 0.75F, 2.0F));
    const auto norm = kind_of<BatchNormLayer>("BatchNorm");
    EXPECT_EQ(norm.problem.mode, BatchNormMode::per_activation);
    EXPECT_EQ(norm.problem.momentum, 1);
    EXPECT_TRUE(norm.saves_statistics);
    EXPECT_EQ(kind_of<DropoutLayer>("Dropout").probability, 0.5);
    EXPECT_FALSE(kind_of<SoftmaxProblem>("Softmax").axes.contains(2));
    EXPECT_THAT(outputs_of(read(alone("FullyConnected", ""))), ElementsAre("2x4096x1x1"));
}

TEST(NetworkFile, TakesTheValuesOfDnnmarksCudnnAndMiopenBuilds) {
    const auto pool_mode = [](const std::string& name) {
        return kind_of<PoolProblem<2>>("Pooling", "pool_mode=" + name).mode;
    };
    EXPECT_EQ(pool_mode("avg_include_padding"), PoolMode::average_with_padding);
    EXPECT_EQ(pool_mode("avg_exclude_padding"), PoolMode::average);
    EXPECT_EQ(pool_mode("avg"), PoolMode::average);
    using enum ActivationLayer::Mode;
    for (const auto& [name, mode] : {std::pair{"sigmoid", sigmoid},
                                     {"tanh", tanh},
                                     {"clipped_relu", clipped_relu},
                                     {"soft_relu", soft_relu}}) {
        const auto layer =
            kind_of<ActivationLayer>("Activation", std::string("activation_mode=") + name);
        EXPECT_EQ(layer.mode, mode);
        EXPECT_EQ(layer.ceiling, 6);
    }
    EXPECT_EQ(kind_of<LayerNormProblem>("LayerNorm", "layernorm_mode=rms").kind, NormKind::rms);
    EXPECT_EQ(kind_of<LrnProblem>("LRN", "lrn_mode=within_channel").taps(), 25);
    const auto softmax =
        kind_of<SoftmaxProblem>("Softmax", "softmax_algo=log\nsoftmax_mode=instance");
    EXPECT_TRUE(softmax.is_logarithmic && softmax.axes.contains(3));
    EXPECT_FALSE(kind_of<SoftmaxProblem>("Softmax", "softmax_algo=fast").is_logarithmic);
    EXPECT_EQ(kind_of<DropoutLayer>("Dropout", "dropout_probability=.25\nrandom_seed=7").seed, 7);
    EXPECT_FALSE(kind_of<ConvolutionLayer>("Convolution",
                                           "propagation=false\nalgo=anything\nalgod=fft\n"
                                           "conv_bwd_filter_pref=$unfilled")
                     .has_data_gradient);
}

TEST(NetworkFile, ConvolutionFlipsTheFilterAndOnlyTransposeTransposes) {
    const auto flipped = kind_of<ConvolutionLayer>("Convolution", "conv_mode=convolution");
    EXPECT_TRUE(flipped.problem.flip_filter);
    EXPECT_FALSE(flipped.is_transposed);
    EXPECT_THAT(outputs_of(read(alone("Convolution", "conv_mode=transpose\nstride=2\npad=1"))),
                ElementsAre("2x32x17x17"));
}

TEST(NetworkFile, AppliesKeysInOrder) {
    const auto layer = kind_of<ConvolutionLayer>(
        "Convolution", "kernel_size_h=7\nkernel_size=3\nkernel_size_w=1\npad=4\npad=0");
    EXPECT_EQ(layer.problem.filter, (Array<Long, 2>{3, 1}));
    EXPECT_EQ(layer.problem.pad_before, (Array<Long, 2>{0, 0}));
}

TEST(NetworkFile, PoolingRoundsUpButHasNoEmptyWindow) {
    // The side, the kernel, the pad, the stride and the output's side.
    for (const Array<int, 5>& sizes :
         {Array{256, 3, 0, 2, 128}, Array{55, 3, 0, 2, 27}, Array{5, 2, 1, 2, 3},
          Array{4, 1, 0, 2, 2}, Array{1, 2, 0, 2, 1}}) {
        const std::string settings = "kernel_size=" + std::to_string(sizes[1]) +
                                     "\npad=" + std::to_string(sizes[2]) +
                                     "\nstride=" + std::to_string(sizes[3]);
        EXPECT_EQ(read(alone("Pooling", settings, sizes[0])).front().output.lengths[3], sizes[4]);
    }
}

TEST(NetworkFile, LinksLayersAndReplacesOnlyTheInputsSizes) {
    const Network network =
        read(composed + "[Pooling]\nname=in\nprevious_layer=in\nn=9\n[Bypass]\nprevious_layer=in\n",
             {.sizes = {{'N', 5}, {'W', 16}}, .order = Nhwc::order});
    EXPECT_THAT(outputs_of(network), ElementsAre("5x3x8x16", "5x3x4x8"));
    EXPECT_EQ(network[2].producer, 1);
    EXPECT_EQ(network[2].source, "f:14");
    EXPECT_EQ(network[2].output.strides[1], 1);
    EXPECT_FALSE(
        read(alone("Bypass", "name=a\n") + alone("Bypass", "previous_layer=a"))[1].producer);
}

TEST(NetworkFile, FillsTemplates) {
    const std::string text =
        "[Convolution]\nn=$N\nc=$C\nh=${H}\nw=$W\nnum_output=$K\nkernel_size=$S\npad=$P\nstride=$"
        "U\n"
        "  $CUDNN_CBFA\n$CUDNN_CBDA\n";
    EXPECT_THAT(outputs_of(read(text)), ElementsAre("64x128x32x32"));
    EXPECT_THAT(outputs_of(read(text, {{{'N', 2}, {'K', 7}, {'S', 5}, {'P', 0}, {'U', 3}}})),
                ElementsAre("2x7x10x10"));
    EXPECT_THAT([] { read(composed, {{{'K', 7}}}); }, ThrowsMessage<Failure>(HasSubstr("$K")));
}

TEST(NetworkFile, IsReadAsPeopleSaveIt) {
    const Network network = read(
        "\xEF\xBB\xBF"
        "A title\r\n\r\n  [dnnmark]  # how\r\n\tRUN_MODE = Composed\r\n[ BYPASS ]\r\nName=In#1\r\n"
        "previous_layer=NULL\r\nN=2 # small\r\nc=+3\r\nh=8\r\nw=8\r\n# [Dropout]\r\n"
        "[pooling]\r\nprevious_layer=in#1\r\npool_mode=AVG");
    EXPECT_THAT(outputs_of(network), ElementsAre("2x3x8x8", "2x3x4x4"));
    EXPECT_EQ(network[1].source, "f:13");
}

TEST(NetworkFile, AFaultGetsItsLineAndItsCause) {
    const std::string stretch =
        "[Convolution]\nname=in\nprevious_layer=in\nconv_mode=transpose\nstride_h=1073741824\n";
    const std::pair<std::string, const char*> faults[] = {
        {"", "f: it has no layer"},
        {std::string("\0\0PK", 4), "f: the file is not text"},
        {"[Conv]", "f:1: there is no section 'Conv'"},
        {"[DNNMark]\nrun_mode=chained", "f:2: run_mode is 'chained'"},
        {"[DNNMark]\nmode=composed", "f:2: [DNNMark] has no key 'mode'"},
        {"[Bypass]\nn=1\nc=1", "f:1: unless run_mode is composed"},
        {alone("Pooling", "kernel=3"), "f:6: [Pooling] has no key 'kernel'"},
        {alone("Pooling", "stride 2"), "f:6: 'stride 2' is neither"},
        {alone("Pooling", "stride=0"), "f:6: stride is 0, but must be at least 1"},
        {alone("Pooling", "pad=3"), "f:1: pad is 3, but must be less than kernel_size"},
        {alone("Pooling", "kernel_size=10"), "f:1: kernel_size 10 with pad 0 leaves no rows"},
        {alone("Convolution", "conv_mode=deconv"), "f:6: conv_mode is 'deconv'"},
        {alone("Convolution", "num_output=12abc"), "f:6: num_output is '12abc'"},
        {alone("Convolution", "num_output=$Q"), "f:6: num_output is '$Q'"},
        {alone("Convolution", "kernel_size_w=13"), "leaves no columns of an input of 2x3x8x8"},
        {alone("Bypass", "n=99999999999999999999"), "f:6: n is '99999999999999999999'"},
        {alone("Bypass", "n=2000000000", 2000000000), "makes its size overflow"},
        {alone("LRN", "alpha=1,5"), "f:6: alpha is '1,5'"},
        {alone("BatchNorm", "epsilon=1e-6"), "f:6: epsilon is 1e-06, but must be at least 1e-05"},
        {alone("Dropout", "dropout_probability=1.5"), "must be at most 1"},
        {composed + stretch + stretch, "f:15: on an input of 2x32x7516192769x8, stride 1073741824"},
        {composed + "[Bypass]", "f:10: previous_layer is missing"},
        {composed + "[Bypass]\nprevious_layer=null", "lacks: n c h w"},
        {composed + "[Bypass]\nprevious_layer=x", "f:11: previous_layer is 'x', but no layer has"},
        {composed + "[Bypass]\nname=x\nprevious_layer=x", "that is this layer itself"},
        {composed + "[Bypass]\nprevious_layer=x\n[Bypass]\nname=x", "comes later, at f:12"},
        {composed + alone("Bypass", "previous_layer=in"),
         "f:15: a layer that gives n, c, h and w"}};
    for (const auto& fault : faults) {
        EXPECT_THAT([&] { read(fault.first); }, ThrowsMessage<Failure>(HasSubstr(fault.second)));
    }
}

TEST(NetworkFile, DnnmarksExamplesHaveTheirShapes) {
    const char* const data = std::getenv("WAVETILE_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "WAVETILE_TEST_DATA is not set";
    const auto outputs = [&](const std::string& file, std::size_t layers) {
        const Network network = read_network(std::filesystem::path(data) / "dnnmark" / file, {});
        EXPECT_EQ(network.size(), layers) << file;
        return outputs_of(network);
    };
    EXPECT_THAT(outputs("conv_config.dnnmark", 1), ElementsAre("126x32x256x256"));
    EXPECT_THAT(outputs("pool_config.dnnmark", 1), ElementsAre("100x3x128x128"));
    EXPECT_THAT(outputs("fc_config.dnnmark", 1), ElementsAre("100x4096x1x1"));
    for (const std::string name : {"lrn", "activation"}) {
        EXPECT_THAT(outputs(name + "_config.dnnmark", 1), ElementsAre("100x32x256x256"));
    }
    for (const std::string name : {"softmax", "bn", "dropout", "bypass"}) {
        EXPECT_THAT(outputs(name + "_config.dnnmark", 1), ElementsAre("100x1000x1x1"));
    }
    EXPECT_THAT(outputs("composed_model_config.dnnmark", 3),
                ElementsAre("1x32x32x32", "1x32x16x16", "1x32x1x1"));
    EXPECT_THAT(outputs("conf_convolution_block.dnnmark", 3), ElementsAre("10x32x32x32"));
    EXPECT_THAT(outputs("conf_convolution_block.dnntemplate", 3), ElementsAre("64x128x32x32"));
    EXPECT_THAT(
        outputs("alexnet.dnnmark", 21),
        ElementsAre("16x96x55x55", "16x96x27x27", "16x256x27x27", "16x256x13x13", "16x384x13x13",
                    "16x256x13x13", "16x256x6x6", "16x4096x1x1", "16x1000x1x1"));
    EXPECT_EQ(outputs("VGG.dnnmark", 58).back(), "100x100x1x1");
    EXPECT_EQ(outputs("VGG.dnntemplate", 58).back(), "64x100x1x1");
}

}  // namespace
}  // namespace wavetile::profiler::net
