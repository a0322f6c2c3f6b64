#include "wavetile/graph/source/pointwise_modes.hpp"

#include <bit>
#include <cstdint>
#include <limits>

namespace wavetile::graph {

namespace {

struct ModeFormula {
    int inputs;
    std::string text;
};

ModeFormula formula_of_mode(PointwiseMode mode, const detail::Parameters& given) {
    using detail::literal_of;
    const std::string alpha = literal_of(given.elu_alpha.value_or(1));
    const std::string swish = literal_of(given.swish_beta.value_or(1));
    const std::string softplus = literal_of(given.softplus_beta.value_or(1));
    const bool is_plain =
        !given.relu_lower_clip && !given.relu_upper_clip && !given.relu_lower_clip_slope;
    const std::string clips =
        literal_of(given.relu_lower_clip.value_or(0)) + ", " +
        literal_of(given.relu_upper_clip.value_or(std::numeric_limits<float>::infinity())) + ", " +
        literal_of(given.relu_lower_clip_slope.value_or(0));

    using enum PointwiseMode;
    switch (mode) {
        case ABS: return {1, "wavetile::abs(a)"};
        case CEIL: return {1, "-rounded_down(-a)"};
        case COS: return {1, "sine(a, 1)"};
        case ERF: return {1, "error_function(a)"};
        case EXP: return {1, "arch::exponential(a)"};
        case FLOOR: return {1, "rounded_down(a)"};
        case GEN_INDEX:
        case IDENTITY: return {1, "a"};
        case LOG: return {1, "arch::logarithm(a)"};
        case LOGICAL_NOT: return {1, "a == 0"};
        case NEG: return {1, "-a"};
        case RECIPROCAL: return {1, "1 / a"};
        case RSQRT: return {1, "arch::reciprocal_root(a)"};
        case SIN: return {1, "sine(a, 0)"};
        case SQRT: return {1, "arch::square_root(a)"};
        case TAN: return {1, "sine(a, 0) / sine(a, 1)"};

        case ELU_FWD: return {1, "Elu{" + alpha + "}(a)"};
        case GELU_APPROX_TANH_FWD: return {1, "approximate_gelu(a)"};
        case GELU_FWD: return {1, "Gelu{}(a)"};
        case RELU_FWD: return {1, is_plain ? "Relu{}(a)" : "clipped_relu<Real>(a, " + clips + ")"};
        case SIGMOID_FWD: return {1, "Sigmoid{}(a)"};
        case SOFTPLUS_FWD: return {1, "Softplus{}(a * " + softplus + ") / " + softplus};
        case SWISH_FWD:
            return {1, given.swish_beta ? "a * Sigmoid{}(a * " + swish + ")" : "Silu{}(a)"};
        case TANH_FWD: return {1, "Tanh{}(a)"};

        case ELU_BWD: return {2, "gradient_of(Elu{" + alpha + "}, b, a)"};
        case GELU_APPROX_TANH_BWD: return {2, "a * approximate_gelu_slope(b)"};
        case GELU_BWD: return {2, "gradient_of(Gelu{}, b, a)"};
        case RELU_BWD: return {2, "clipped_relu_gradient<Real>(a, b, " + clips + ")"};
        case SIGMOID_BWD: return {2, "gradient_of(Sigmoid{}, b, a)"};
        case SOFTPLUS_BWD: return {2, "gradient_of(Softplus{}, b * " + softplus + ", a)"};
        case SWISH_BWD: return {2, "gradient_of(Silu{}, b * " + swish + ", a)"};
        case TANH_BWD: return {2, "gradient_of(Tanh{}, b, a)"};

        case ADD: return {2, "a + b"};
        case ADD_SQUARE: return {2, "a + b * b"};
        case CMP_EQ: return {2, "a == b"};
        case CMP_GE: return {2, "a >= b"};
        case CMP_GT: return {2, "a > b"};
        case CMP_LE: return {2, "a <= b"};
        case CMP_LT: return {2, "a < b"};
        case CMP_NEQ: return {2, "a != b"};
        case DIV: return {2, "a / b"};
        case LOGICAL_AND: return {2, "a != 0 && b != 0"};
        case LOGICAL_OR: return {2, "a != 0 || b != 0"};
        case MAX: return {2, "b != b ? b : wavetile::max(a, b)"};
        case MIN: return {2, "b != b ? b : wavetile::min(a, b)"};
        case MOD: return {2, "modulo(a, b)"};
        case MUL: return {2, "a * b"};
        case POW: return {2, "power(a, b)"};
        case SUB: return {2, "a - b"};

        case BINARY_SELECT: return {3, "c != 0 ? a : b"};
        default: return {0, ""};
    }
}

}  // namespace

int input_count(PointwiseMode mode) { return formula_of_mode(mode, {}).inputs; }

std::string detail::formula_of(const detail::Node& node) {
    const PointwiseMode mode = node.parameters.pointwise_mode;
    const bool is_whole =
        node.compute_type == DataType::INT32 || node.compute_type == DataType::INT64;
    if (mode == PointwiseMode::DIV && is_whole) return "truncated(a / b)";
    return formula_of_mode(mode, node.parameters).text;
}

std::string detail::literal_of(float value) {
    return "wavetile::bit_cast<float>(" + std::to_string(std::bit_cast<std::uint32_t>(value)) +
           "U)";
}

}  // namespace wavetile::graph
