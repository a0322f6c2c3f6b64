#include "graph/host_evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

namespace wavetile::graph::test {

namespace {

using detail::NodeKind;

constexpr double infinity = std::numeric_limits<double>::infinity();

double activation(PointwiseMode mode, const detail::Parameters& given, double x) {
    using enum PointwiseMode;
    switch (mode) {
        case ELU_FWD: return x > 0 ? x : given.elu_alpha.value_or(1) * std::expm1(x);
        case GELU_FWD: return x / 2 * (1 + std::erf(x / std::numbers::sqrt2));
        case GELU_APPROX_TANH_FWD:
            return x / 2 *
                   (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
        case SIGMOID_FWD: return 1 / (1 + std::exp(-x));
        case SOFTPLUS_FWD: {
            const double beta = given.softplus_beta.value_or(1);
            return std::max(x, 0.0) + std::log1p(std::exp(-beta * std::abs(x))) / beta;
        }
        case SWISH_FWD: return x / (1 + std::exp(-given.swish_beta.value_or(1) * x));
        case TANH_FWD: return std::tanh(x);
        default: throw std::logic_error(name_of(mode) + " has no definition");
    }
}

/// From the left, by differences, so that no slope is written out twice.
double slope_of(PointwiseMode backward, const detail::Parameters& given, double x) {
    std::string name = name_of(backward);
    const auto forward =
        *detail::enumerator_named<PointwiseMode>(name.replace(name.size() - 3, 3, "FWD"));
    constexpr double step = 1e-5;
    const auto at = [&](int steps) { return activation(forward, given, x - steps * step); };
    return (3 * at(0) - 4 * at(1) + at(2)) / (2 * step);
}

double pointwise_value(const detail::Parameters& given, double a, double b, double c) {
    const double low = given.relu_lower_clip.value_or(0);
    const double high = given.relu_upper_clip ? double{*given.relu_upper_clip} : infinity;
    const double slope = given.relu_lower_clip_slope.value_or(0);
    using enum PointwiseMode;
    switch (given.pointwise_mode) {
        case ABS: return std::abs(a);
        case ADD: return a + b;
        case ADD_SQUARE: return a + b * b;
        case BINARY_SELECT: return c != 0 ? a : b;
        case CEIL: return std::ceil(a);
        case CMP_EQ: return a == b;
        case CMP_GE: return a >= b;
        case CMP_GT: return a > b;
        case CMP_LE: return a <= b;
        case CMP_LT: return a < b;
        case CMP_NEQ: return a != b;
        case COS: return std::cos(a);
        case DIV: return a / b;
        case ERF: return std::erf(a);
        case EXP: return std::exp(a);
        case FLOOR: return std::floor(a);
        case IDENTITY: return a;
        case LOG: return std::log(a);
        case LOGICAL_AND: return a != 0 && b != 0;
        case LOGICAL_NOT: return a == 0;
        case LOGICAL_OR: return a != 0 || b != 0;
        case MAX: return std::max(a, b);
        case MIN: return std::min(a, b);
        case MOD: return std::fmod(a, b);
        case MUL: return a * b;
        case NEG: return -a;
        case POW: return std::pow(a, b);
        case RECIPROCAL: return 1 / a;
        case RELU_FWD: return a <= low ? low + slope * (a - low) : std::min(a, high);
        case RELU_BWD: return b <= low ? a * slope : b > high ? 0 : a;
        case RSQRT: return 1 / std::sqrt(a);
        case SIN: return std::sin(a);
        case SQRT: return std::sqrt(a);
        case SUB: return a - b;
        case TAN: return std::tan(a);
        default:
            return input_count(given.pointwise_mode) == 1
                       ? activation(given.pointwise_mode, given, a)
                       : a * slope_of(given.pointwise_mode, given, b);
    }
}

class NodeEvaluation {
public:
    NodeEvaluation(const detail::Node& node, DenseSlots inputs)
        : node_(node), given_(node.parameters), all_(std::move(inputs)) {
        for (const auto& [slot, tensor] : node.outputs) all_[slot] = Dense(tensor->get_dim());
    }

    DenseSlots outputs() {
        switch (node_.kind) {
            case NodeKind::ConvolutionFprop: convolve("x", "w", "y"); break;
            case NodeKind::ConvolutionDgrad: convolve("dx", "w", "dy"); break;
            case NodeKind::ConvolutionWgrad: convolve("x", "dw", "dy"); break;
            case NodeKind::Matmul: multiply(); break;
            case NodeKind::Pointwise: map(); break;
            case NodeKind::Reduction: reduce(); break;
            case NodeKind::ResampleFwd: resample("x", "y"); break;
            case NodeKind::ResampleBwd: resample("dx", "dy"); break;
            default: normalise(); break;
        }
        std::erase_if(all_,
                      [&](const auto& entry) { return !node_.outputs.contains(entry.first); });
        return all_;
    }

private:
    double or_else(const std::string& slot, const Sizes& index, double value) const {
        return all_.contains(slot) ? all_.at(slot)[index] : value;
    }

    void convolve(const char* image, const char* filter, const char* windows) {
        Dense &x = all_.at(image), &w = all_.at(filter), &y = all_.at(windows);
        const std::int64_t outputs_a_group = w.dims[0] / (x.dims[1] / w.dims[1]);
        const bool flips = given_.convolution_mode == ConvolutionMode::CONVOLUTION;
        Sizes taps = w.dims;
        taps[0] = 1;
        for_each_index(y.dims, [&](const Sizes& output) {
            for_each_index(taps, [&](Sizes tap) {
                tap[0] = output[1];
                Sizes input{output[0], output[1] / outputs_a_group * w.dims[1] + tap[1]};
                for (std::size_t axis = 2; axis < y.dims.size(); ++axis) {
                    const std::int64_t step = flips ? w.dims[axis] - 1 - tap[axis] : tap[axis];
                    input.push_back(output[axis] * given_.stride[axis - 2] +
                                    step * given_.dilation[axis - 2] -
                                    given_.pre_padding[axis - 2]);
                    if (input[axis] < 0 || input[axis] >= x.dims[axis]) return;
                }
                if (node_.outputs.contains("y")) y[output] += x[input] * w[tap];
                if (node_.outputs.contains("dx")) x[input] += y[output] * w[tap];
                if (node_.outputs.contains("dw")) w[tap] += y[output] * x[input];
            });
        });
    }

    void multiply() {
        Dense& c = all_.at("c");
        const std::size_t rank = c.dims.size();
        const auto element = [&](const Dense& matrix, Sizes index, int back, std::int64_t depth) {
            for (std::size_t axis = 3; axis <= matrix.dims.size(); ++axis) {
                index[rank - axis] /= c.dims[rank - axis] / matrix.dims[matrix.dims.size() - axis];
            }
            index[rank - back] = depth;
            return matrix[index];
        };
        for_each_index(c.dims, [&](const Sizes& index) {
            for (std::int64_t depth = 0; depth < all_.at("a").dims.back(); ++depth) {
                c[index] +=
                    element(all_.at("a"), index, 1, depth) * element(all_.at("b"), index, 2, depth);
            }
        });
    }

    void map() {
        Dense& output = all_.at("out_0");
        for_each_index(output.dims, [&](const Sizes& index) {
            output[index] =
                given_.pointwise_mode == PointwiseMode::GEN_INDEX
                    ? static_cast<double>(index[*given_.axis])
                    : pointwise_value(given_, or_else("in_0", index, 0), or_else("in_1", index, 0),
                                      or_else("in_2", index, 0));
        });
    }

    void reduce() {
        using enum ReductionMode;
        const ReductionMode mode = given_.reduction_mode;
        const Dense& x = all_.at("x");
        Dense& y = all_.at("y");
        const bool multiplies = mode == MUL || mode == MUL_NO_ZEROS;
        y = Dense(y.dims, multiplies ? 1 : mode == MIN ? infinity : mode == MAX ? -infinity : 0);
        const double share =
            static_cast<double>(y.elements.size()) / static_cast<double>(x.elements.size());
        for_each_index(x.dims, [&](const Sizes& index) {
            const double value = x[index];
            double& result = y[index];
            switch (mode) {
                case MUL: result *= value; break;
                case MUL_NO_ZEROS: result *= value == 0 ? 1 : value; break;
                case MIN: result = std::min(result, value); break;
                case MAX: result = std::max(result, value); break;
                case AMAX: result = std::max(result, std::abs(value)); break;
                case AVG: result += value * share; break;
                case NORM1: result += std::abs(value); break;
                case NORM2: result = std::hypot(result, value); break;
                default: result += value;
            }
        });
    }

    /// A window's taps that count, in order. One that reads a zero has no index.
    struct Tap {
        int number;
        Sizes index;
    };

    std::vector<Tap> taps_of(const Sizes& output, const Sizes& image) const {
        const ResampleMode mode = given_.resample_mode;
        const bool skips =
            mode == ResampleMode::AVGPOOL_EXCLUDE_PADDING ||
            (mode == ResampleMode::MAXPOOL && given_.padding_mode == PaddingMode::NEG_INF_PAD);
        std::vector<Tap> taps;
        int number = 0;
        for_each_index(given_.window, [&](const Sizes& tap) {
            Sizes index = output;
            bool is_real = true;
            for (std::size_t axis = 0; axis < tap.size(); ++axis) {
                const std::int64_t position =
                    output[axis + 2] * given_.stride[axis] + tap[axis] - given_.pre_padding[axis];
                index[axis + 2] = std::clamp<std::int64_t>(position, 0, image[axis + 2] - 1);
                is_real &= index[axis + 2] == position;
            }
            if (!is_real && given_.padding_mode != PaddingMode::EDGE_VAL_PAD) index.clear();
            if (is_real || !skips) taps.push_back({number, index});
            ++number;
        });
        return taps;
    }

    void resample(const char* image, const char* windows) {
        Dense &x = all_.at(image), &y = all_.at(windows);
        const bool is_largest = given_.resample_mode == ResampleMode::MAXPOOL;
        for_each_index(y.dims, [&](const Sizes& output) {
            const std::vector<Tap> taps = taps_of(output, x.dims);
            const auto count = static_cast<double>(taps.size());
            if (node_.kind == NodeKind::ResampleBwd) {
                for (const auto& [number, index] : taps) {
                    if (index.empty()) continue;
                    x[index] +=
                        y[output] * (is_largest ? all_.at("index")[output] == number : 1 / count);
                }
                return;
            }
            y[output] = is_largest ? -infinity : 0;
            for (const auto& [number, index] : taps) {
                const double value = index.empty() ? 0 : x[index];
                if (!is_largest) y[output] += value / count;
                if (!is_largest || value <= y[output]) continue;
                y[output] = value;
                if (all_.contains("index")) all_.at("index")[output] = number;
            }
        });
    }

    // The norms differ in which elements share statistics, and in which statistics are given.

    Sizes statistics_dims() const {
        const Sizes& scale = all_.at("scale").dims;
        if (name_of(node_.kind).starts_with("Batchnorm")) return scale;
        Sizes dims = all_.at("x").dims;
        for (std::size_t back = 1; back <= scale.size(); ++back) {
            dims[dims.size() - back] /= scale[scale.size() - back];
        }
        return dims;
    }

    double group_size() const {
        return static_cast<double>(all_.at("x").elements.size()) /
               static_cast<double>(Dense(statistics_dims()).elements.size());
    }

    Dense group_means(const std::function<double(const Sizes&)>& term) const {
        Dense means(statistics_dims());
        const double count = group_size();
        for_each_index(all_.at("x").dims, [&](const Sizes& at) { means[at] += term(at) / count; });
        return means;
    }

    void normalise() {
        const Dense &x = all_.at("x"), &scale = all_.at("scale");
        const bool is_centred = !name_of(node_.kind).starts_with("RMS");
        const char* inverse_slot = is_centred ? "inv_variance" : "inv_rms";
        const auto given_or = [&](const char* slot, const Dense& found) {
            return all_[slot] = node_.inputs.contains(slot) ? all_.at(slot) : found;
        };
        const Dense mean =
            given_or("mean", group_means([&](const Sizes& at) { return is_centred ? x[at] : 0; }));
        const Dense variance =
            given_or("variance",
                     group_means([&](const Sizes& at) { return std::pow(x[at] - mean[at], 2); }));
        const Dense inverse =
            given_or(inverse_slot, group_means([&](const Sizes& at) {
                         return 1 / std::sqrt(variance[at] + or_else("epsilon", at, 1e-5));
                     }));
        const auto standard = [&](const Sizes& at) { return (x[at] - mean[at]) * inverse[at]; };

        if (all_.contains("dy")) {
            const auto scaled = [&](const Sizes& at) { return all_.at("dy")[at] * scale[at]; };
            const Dense plain =
                group_means([&](const Sizes& at) { return is_centred ? scaled(at) : 0; });
            const Dense weighted =
                group_means([&](const Sizes& at) { return scaled(at) * standard(at); });
            for_each_index(x.dims, [&](const Sizes& at) {
                all_.at("dx")[at] =
                    inverse[at] * (scaled(at) - plain[at] - standard(at) * weighted[at]);
                all_.at("dscale")[at] += all_.at("dy")[at] * standard(at);
                if (all_.contains("dbias")) all_.at("dbias")[at] += all_.at("dy")[at];
            });
            return;
        }
        for_each_index(x.dims, [&](const Sizes& at) {
            all_.at("y")[at] = standard(at) * scale[at] + or_else("bias", at, 0);
        });
        if (!all_.contains("next_running_mean")) return;
        const double unbiasing = group_size() / std::max(group_size() - 1, 1.0);
        for_each_index(mean.dims, [&](const Sizes& at) {
            const double momentum = all_.at("momentum")[at];
            all_.at("next_running_mean")[at] =
                std::lerp(all_.at("prev_running_mean")[at], mean[at], momentum);
            all_.at("next_running_variance")[at] =
                std::lerp(all_.at("prev_running_variance")[at], variance[at] * unbiasing, momentum);
        });
    }

    const detail::Node& node_;
    const detail::Parameters& given_;
    DenseSlots all_;
};

}  // namespace

Dense::Dense(Sizes lengths, double value) : dims(std::move(lengths)) {
    std::size_t count = 1;
    for (const std::int64_t length : dims) count *= length;
    elements.assign(count, value);
}

std::size_t Dense::place_of(const Sizes& index) const {
    std::size_t place = 0;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] > 1) place = place * dims[axis] + index[index.size() - dims.size() + axis];
    }
    return place;
}

void for_each_index(const Sizes& dims, const std::function<void(const Sizes&)>& visit) {
    Sizes index(dims.size());
    for (auto axis = std::ssize(dims) - 1; axis >= 0;) {
        visit(index);
        for (axis = std::ssize(dims) - 1; axis >= 0 && ++index[axis] == dims[axis]; --axis) {
            index[axis] = 0;
        }
    }
}

DenseSlots evaluate(const detail::Node& node, const DenseSlots& inputs) {
    return NodeEvaluation(node, inputs).outputs();
}

}  // namespace wavetile::graph::test
