// A network as one of DNNMark's files describes it, with every layer's shapes worked out.
#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/group_problems.hpp"
#include "wavetile/problem/window_problems.hpp"

namespace wavetile::profiler::net {

struct ConvolutionLayer {
    /// For a transposed one, the ordinary convolution from its output to its input.
    ConvProblem<2> problem;
    bool is_transposed = false;
    bool has_data_gradient = true;
};

struct FullyConnectedLayer {};

struct ActivationLayer {
    enum class Mode { relu, sigmoid, tanh, clipped_relu, soft_relu };
    Mode mode = Mode::relu;
    float ceiling = 0;
};

struct BatchNormLayer {
    BatchNormProblem problem;
    bool saves_statistics = true;
};

struct DropoutLayer {
    double probability = 0;
    UnsignedLong seed = 0;
};

struct BypassLayer {};

using LayerKind =
    std::variant<ConvolutionLayer, FullyConnectedLayer, PoolProblem<2>, LrnProblem, ActivationLayer,
                 SoftmaxProblem, BatchNormLayer, LayerNormProblem, DropoutLayer, BypassLayer>;

struct Layer {
    std::string name;
    /// "file:line" of its heading.
    std::string source;
    /// An earlier layer's index, or nothing if it is an input of the network.
    std::optional<std::size_t> producer;
    TensorShape input;
    TensorShape output;
    LayerKind kind;
};

using Network = std::vector<Layer>;

struct ReadingOptions {
    /// Values for a template's placeholders, by their letters. Those of N, C, H and W also replace
    /// the sizes that any file gives for its inputs.
    std::map<char, Long> sizes{};
    ChannelOrder order = ChannelOrder::channels_first;
};

/// These throw a `Failure` that names the file, the line and the cause.
Network read_network(std::istream& text, const std::string& file, const ReadingOptions& options);
Network read_network(const std::filesystem::path& path, const ReadingOptions& options);

/// Such as "16x3x227x227".
std::string lengths_text(const TensorShape& shape);

}  // namespace wavetile::profiler::net
