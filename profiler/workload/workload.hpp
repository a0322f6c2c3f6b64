// What the profiler is asked to compute, whichever way it was asked.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wavetile/core/matrix_order.hpp"
#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/gemm_problem.hpp"
#include "wavetile/problem/gemm_validation.hpp"

namespace wavetile::profiler {

/// Names from `number_facts`. `input` is the type of both tensors that are read, and `output` that
/// of the one that is written, in whichever direction.
struct ElementTypes {
    std::string input;
    std::string output;

    bool operator==(const ElementTypes&) const = default;
};

/// A transposed convolution appears as the ordinary one that does the same work.
struct ConvWorkload {
    ConvDirection direction = ConvDirection::forward;
    /// The input's layout. A tensor that is laid out the other way has explicit strides.
    ChannelOrder order = ChannelOrder::channels_last;
    std::variant<ConvProblem<1>, ConvProblem<2>, ConvProblem<3>> problem;
    ElementTypes types;
    /// This many independent problems, with each one's tensors right after the last one's. It is
    /// how a layout with the group outermost (GNHWC) is expressed.
    Long repeats = 1;
};

enum class Activation { none, relu, gelu };

/// `D = activation(alpha * A * B + beta * C + bias)`. D is row-major, and C is laid out like it. A
/// column-major BLAS product appears transposed, with its operands exchanged, which moves no data.
struct GemmWorkload {
    GemmProblem problem;
    MatrixOrder a_order = MatrixOrder::row_major;
    MatrixOrder b_order = MatrixOrder::row_major;
    ElementTypes types;
    double alpha = 1;
    double beta = 0;
    /// One value of the output's type for each column of D, shared by the batch.
    bool has_bias = false;
    Activation activation = Activation::none;

    GemmOrders orders() const { return {.a = a_order, .b = b_order, .d = MatrixOrder::row_major}; }
};

/// Each D is row-major.
struct GroupedGemmWorkload {
    std::vector<GemmProblem> problems;
    MatrixOrder a_order = MatrixOrder::row_major;
    MatrixOrder b_order = MatrixOrder::row_major;
    ElementTypes types;

    GemmOrders orders() const { return {.a = a_order, .b = b_order, .d = MatrixOrder::row_major}; }
};

using Workload = std::variant<ConvWorkload, GemmWorkload, GroupedGemmWorkload>;

/// Throws a `Failure` unless the library's `validate` accepts it. The readers return only workloads
/// that pass, and the functions below take no others.
void check_valid(const Workload& workload);

const ElementTypes& element_types_of(const Workload& workload);

/// The workload, if it is a GEMM that is more than the plain product.
std::optional<GemmWorkload> fused_gemm_of(const Workload& workload);

/// `ConvWorkload::repeats`, or 1 for a GEMM.
Long repeats_of(const Workload& workload);

/// One line, equal exactly for equal workloads.
std::string describe(const Workload& workload);

/// Two for each multiplication of the product. The epilogue is not counted.
double flops(const Workload& workload);

/// Each tensor once, without its gaps. C counts unless `beta` is 0.
double bytes(const Workload& workload);

}  // namespace wavetile::profiler
