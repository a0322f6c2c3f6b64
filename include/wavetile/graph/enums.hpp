// The graph's enumerations. They have hipDNN's spelling and order, which cuDNN's front end shares
// but for the numbers.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

/// Declares an enumeration, and keeps the text of its enumerators for messages and files.
#define WAVETILE_GRAPH_ENUM(Name, ...) \
    enum class Name { __VA_ARGS__ };   \
    constexpr std::string_view enumerators_of(Name /*any of them*/) { return #__VA_ARGS__; }

namespace wavetile::graph {

// NOLINTBEGIN(readability-identifier-naming)
WAVETILE_GRAPH_ENUM(DataType, NOT_SET, FLOAT, HALF, BFLOAT16, DOUBLE, UINT8, INT32, INT8, FP8_E4M3,
                    FP8_E5M2, FP8_E8M0, FP4_E2M1, INT4, FP6_E2M3, FP6_E3M2, INT64, BOOLEAN,
                    FP8_E4M3_FNUZ, FP8_E5M2_FNUZ, INT8x4, UINT8x4, INT8x32, FAST_FLOAT_FOR_FP8,
                    COMPLEX_FP32, COMPLEX_FP64)

WAVETILE_GRAPH_ENUM(PointwiseMode, NOT_SET, ABS, ADD, ADD_SQUARE, BINARY_SELECT, CEIL, CMP_EQ,
                    CMP_GE, CMP_GT, CMP_LE, CMP_LT, CMP_NEQ, DIV, ELU_BWD, ELU_FWD, ERF, EXP, FLOOR,
                    GELU_APPROX_TANH_BWD, GELU_APPROX_TANH_FWD, GELU_BWD, GELU_FWD, GEN_INDEX,
                    IDENTITY, LOG, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, MAX, MIN, MUL, NEG,
                    RECIPROCAL, RELU_BWD, RELU_FWD, RSQRT, SIGMOID_BWD, SIGMOID_FWD, SIN,
                    SOFTPLUS_BWD, SOFTPLUS_FWD, SQRT, SUB, SWISH_BWD, SWISH_FWD, TAN, TANH_BWD,
                    TANH_FWD, MOD, POW, COS)

WAVETILE_GRAPH_ENUM(ConvolutionMode, NOT_SET, CROSS_CORRELATION, CONVOLUTION)

WAVETILE_GRAPH_ENUM(ReductionMode, NOT_SET, ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2,
                    MUL_NO_ZEROS)

WAVETILE_GRAPH_ENUM(NormFwdPhase, NOT_SET, INFERENCE, TRAINING)

WAVETILE_GRAPH_ENUM(ResampleMode, NOT_SET, MAXPOOL, AVGPOOL_EXCLUDE_PADDING,
                    AVGPOOL_INCLUDE_PADDING, BILINEAR, NEAREST)

WAVETILE_GRAPH_ENUM(PaddingMode, NOT_SET, NEG_INF_PAD, ZERO_PAD, EDGE_VAL_PAD)

WAVETILE_GRAPH_ENUM(HeuristicMode, FALLBACK, A, B, OPENSOURCE)

WAVETILE_GRAPH_ENUM(BuildPlanPolicy, HEURISTICS_CHOICE, ALL)

WAVETILE_GRAPH_ENUM(KnobValueType, NOT_SET, INT64, FLOAT64, STRING)

WAVETILE_GRAPH_ENUM(PluginLoadingMode, ADDITIVE, ABSOLUTE)

WAVETILE_GRAPH_ENUM(BehaviorNote, RUNTIME_COMPILATION, REQUIRES_LAYOUT_TRANSFORM,
                    SUPPORTS_GRAPH_CAPTURE, EXTERNAL_LIBRARY_DEPENDENCY,
                    SUPPORTS_EXECUTION_PLAN_SERIALIZATION, NOT_SET, REQUIRES_FILTER_INT8x32_REORDER,
                    REQUIRES_BIAS_INT8x32_REORDER, SUPPORTS_CUDA_GRAPH_NATIVE_API,
                    CUBLASLT_DEPENDENCY)

WAVETILE_GRAPH_ENUM(NumericalNote, NOT_SET, TENSOR_CORE, DOWN_CONVERT_INPUTS,
                    REDUCED_PRECISION_REDUCTION, FFT, NONDETERMINISTIC, WINOGRAD, WINOGRAD_TILE_4x4,
                    WINOGRAD_TILE_6x6, WINOGRAD_TILE_13x13, STRICT_NAN_PROP)

WAVETILE_GRAPH_ENUM(ErrorCode, OK, INVALID_VALUE, HIPDNN_BACKEND_ERROR, ATTRIBUTE_NOT_SET,
                    GRAPH_NOT_SUPPORTED, SHAPE_DEDUCTION_FAILED, INVALID_TENSOR_NAME,
                    INVALID_VARIANT_PACK, GRAPH_EXECUTION_PLAN_CREATION_FAILED,
                    GRAPH_EXECUTION_FAILED, HEURISTIC_QUERY_FAILED, UNSUPPORTED_GRAPH_FORMAT,
                    CUDA_API_FAILED, CUDNN_BACKEND_API_FAILED, INVALID_CUDA_DEVICE, HANDLE_ERROR,
                    NVRTC_COMPILATION_FAILED)
// NOLINTEND(readability-identifier-naming)

namespace detail {

/// An item of a list like "A, B, C", counted from 0. Empty if there is none.
std::string_view listed_item(std::string_view list, int position);

}  // namespace detail

/// The enumerator's own name, such as "RELU_FWD".
template <class Enum, class = decltype(enumerators_of(Enum{}))>
std::string name_of(Enum value) {
    const auto name = detail::listed_item(enumerators_of(value), static_cast<int>(value));
    return name.empty() ? std::to_string(static_cast<int>(value)) : std::string(name);
}

namespace detail {

template <class Enum>
std::optional<Enum> enumerator_named(std::string_view name) {
    for (int position = 0;; ++position) {
        const auto item = listed_item(enumerators_of(Enum{}), position);
        if (item.empty()) return std::nullopt;
        if (item == name) return static_cast<Enum>(position);
    }
}

}  // namespace detail

/// As hipDNN prints it, such as "fp16".
const char* to_string(DataType type);

template <class Enum, class = decltype(enumerators_of(Enum{}))>
std::string to_string(Enum value) {
    return name_of(value);
}

template <class Enum, class = decltype(enumerators_of(Enum{}))>
std::ostream& operator<<(std::ostream & out, Enum value) {
    return out << to_string(value);
}

/// How many tensors the mode takes. 0 for `NOT_SET`.
int input_count(PointwiseMode mode);

}  // namespace wavetile::graph
