// A workload's validity, name and cost.
#include "workload/workload.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "host/tensors.hpp"
#include "wavetile/problem/conv_validation.hpp"
#include "workload/conv_shape.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler {
namespace {

double element_bytes(const std::string& type) { return element_type_named(type).facts.bytes; }

std::string types_text(const ElementTypes& types) {
    return types.input == types.output ? types.input : types.input + "->" + types.output;
}

/// Nothing, if the field has its usual value.
std::string field_text(const char* name, Long value, Long usual = -1) {
    return value == usual ? "" : std::string(" ") + name + "=" + std::to_string(value);
}

std::string list_text(const char* name, std::span<const Long> values, char separator = 'x') {
    std::string text = std::string(" ") + name + "=";
    for (const Long value : values) text += std::to_string(value) + separator;
    text.pop_back();
    return text;
}

template <int rank>
std::string conv_text(const ConvProblem<rank>& problem, ChannelOrder order) {
    using Axes = typename ConvProblem<rank>::Axes;
    const std::string axes = std::string("DHW").substr(3 - rank);
    std::string text = order == ChannelOrder::channels_last ? " N" + axes + "C" : " NC" + axes;
    text += field_text("n", problem.batch) + field_text("c", problem.in_channels) +
            field_text("k", problem.out_channels) + field_text("groups", problem.groups, 1) +
            list_text("input", problem.input) + list_text("filter", problem.filter);
    if (problem.stride != Axes::filled(1)) text += list_text("stride", problem.stride);
    if (problem.dilation != Axes::filled(1)) text += list_text("dilation", problem.dilation);
    if (problem.pad_before != problem.pad_after) {
        text += list_text("pad_before", problem.pad_before);
        text += list_text("pad_after", problem.pad_after);
    } else if (problem.pad_before != Axes{}) {
        text += list_text("pad", problem.pad_before);
    }
    if (problem.flip_filter) text += " flipped";

    ConvProblem<rank> packed = problem;
    packed.input_strides = packed.filter_strides = packed.output_strides = {};
    const auto add_strides = [&](const char* name, const auto& tensor, const auto& usual) {
        if (!is_same_layout(tensor.lengths, tensor.strides, usual.strides)) {
            text += list_text(name, tensor.strides, ',');
        }
    };
    add_strides("input_strides", problem.input_tensor(order), packed.input_tensor(order));
    add_strides("filter_strides", problem.filter_tensor(order), packed.filter_tensor(order));
    add_strides("output_strides", problem.output_tensor(order), packed.output_tensor(order));
    return text;
}

std::string orders_text(MatrixOrder a, MatrixOrder b) {
    return std::string(a == MatrixOrder::row_major ? " A=rows" : " A=columns") +
           (b == MatrixOrder::row_major ? " B=rows" : " B=columns");
}

/// Only the strides that differ from a packed matrix's, and that lead to an element.
std::string matrix_strides_text(const char* leading_name, const char* batch_name,
                                const GemmProblem::Matrix& matrix, MatrixOrder order) {
    const bool by_rows = order == MatrixOrder::row_major;
    const Long lines = by_rows ? matrix.rows : matrix.columns;
    const Long packed_leading = std::max<Long>(by_rows ? matrix.columns : matrix.rows, 1);
    const Long leading =
        lines > 1 ? (by_rows ? matrix.row_stride : matrix.column_stride) : packed_leading;
    return field_text(leading_name, leading, packed_leading) +
           (matrix.batch > 1 ? field_text(batch_name, matrix.batch_stride, lines * leading) : "");
}

std::string gemm_text(const GemmProblem& problem, MatrixOrder a, MatrixOrder b) {
    constexpr MatrixOrder d = MatrixOrder::row_major;
    return field_text("m", problem.m) + field_text("n", problem.n) + field_text("k", problem.k) +
           field_text("batch", problem.batch, 1) +
           matrix_strides_text("lda", "batch_stride_a", problem.a(a), a) +
           matrix_strides_text("ldb", "batch_stride_b", problem.b(b), b) +
           matrix_strides_text("ldd", "batch_stride_d", problem.d(d), d);
}

std::string text_of(const ConvWorkload& conv) {
    constexpr const char* directions[] = {"forward", "backward_data", "backward_weight"};
    return "conv" + std::to_string(conv.problem.index() + 1) + "d " +
           directions[static_cast<int>(conv.direction)] + " " + types_text(conv.types) +
           std::visit([&](const auto& each) { return conv_text(each, conv.order); }, conv.problem) +
           field_text("repeats", conv.repeats, 1);
}

std::string text_of(const GemmWorkload& gemm) {
    std::string text = "gemm " + types_text(gemm.types) + orders_text(gemm.a_order, gemm.b_order) +
                       gemm_text(gemm.problem, gemm.a_order, gemm.b_order);
    if (gemm.alpha != 1) text += " alpha=" + real_text(gemm.alpha);
    if (gemm.beta != 0) text += " beta=" + real_text(gemm.beta);
    if (gemm.has_bias) text += " bias";
    if (gemm.activation == Activation::relu) text += " relu";
    if (gemm.activation == Activation::gelu) text += " gelu";
    return text;
}

std::string text_of(const GroupedGemmWorkload& group) {
    std::string text =
        "grouped_gemm " + types_text(group.types) + orders_text(group.a_order, group.b_order);
    for (const GemmProblem& problem : group.problems) {
        text += " (" + gemm_text(problem, group.a_order, group.b_order).substr(1) + ")";
    }
    return text;
}

/// Matrices of a batch may share their elements.
double distinct_elements(const GemmProblem::Matrix& matrix) {
    return static_cast<double>(
        std::min(matrix.batch * matrix.rows * matrix.columns, matrix.span()));
}

double bytes_of(const ConvWorkload& conv) {
    const auto one_problem = [&](const auto& problem) {
        const auto tensor_bytes = [&](const auto& tensor, ConvDirection written_in) {
            return static_cast<double>(tensor.size()) * element_bytes(conv.direction == written_in
                                                                          ? conv.types.output
                                                                          : conv.types.input);
        };
        return tensor_bytes(problem.input_tensor(conv.order), ConvDirection::backward_data) +
               tensor_bytes(problem.filter_tensor(conv.order), ConvDirection::backward_weight) +
               tensor_bytes(problem.output_tensor(conv.order), ConvDirection::forward);
    };
    return static_cast<double>(conv.repeats) * std::visit(one_problem, conv.problem);
}

double bytes_of(const GemmWorkload& gemm) {
    const GemmProblem& problem = gemm.problem;
    const double inputs =
        distinct_elements(problem.a(gemm.a_order)) + distinct_elements(problem.b(gemm.b_order));
    const double outputs =
        distinct_elements(problem.d(MatrixOrder::row_major)) * (gemm.beta == 0 ? 1 : 2) +
        static_cast<double>(gemm.has_bias ? problem.n : 0);
    return inputs * element_bytes(gemm.types.input) + outputs * element_bytes(gemm.types.output);
}

double bytes_of(const GroupedGemmWorkload& group) {
    double total = 0;
    for (const GemmProblem& problem : group.problems) {
        total += bytes_of(GemmWorkload{.problem = problem,
                                       .a_order = group.a_order,
                                       .b_order = group.b_order,
                                       .types = group.types});
    }
    return total;
}

double flops_of(const ConvWorkload& conv) {
    return static_cast<double>(conv.repeats) *
           std::visit([](const auto& problem) { return problem.flops(); }, conv.problem);
}

double flops_of(const GemmWorkload& gemm) { return gemm.problem.flops(); }

double flops_of(const GroupedGemmWorkload& group) {
    double total = 0;
    for (const GemmProblem& problem : group.problems) total += problem.flops();
    return total;
}

void check_sizes(const ConvWorkload& conv) {
    if (conv.repeats < 1) throw Failure("a convolution needs at least one repeat");
    std::visit([&](const auto& each) { check(validate(each, conv.direction)); }, conv.problem);
}

void check_sizes(const GemmWorkload& gemm) { check(validate(gemm.problem, gemm.orders())); }

void check_sizes(const GroupedGemmWorkload& group) {
    for (const GemmProblem& problem : group.problems) {
        check(validate(problem, group.orders()));
    }
}

}  // namespace

void check_valid(const Workload& workload) {
    std::visit([](const auto& each) { check_sizes(each); }, workload);
    // Repeats and groups multiply sizes that `validate` has seen only one at a time.
    if (bytes(workload) > 0x1p62) throw Failure("the total size of the tensors overflows");
}

const ElementTypes& element_types_of(const Workload& workload) {
    return std::visit([](const auto& each) -> const ElementTypes& { return each.types; }, workload);
}

std::optional<GemmWorkload> fused_gemm_of(const Workload& workload) {
    const auto* gemm = std::get_if<GemmWorkload>(&workload);
    if (gemm == nullptr) return std::nullopt;
    const bool is_plain = gemm->alpha == 1 && gemm->beta == 0 && !gemm->has_bias &&
                          gemm->activation == Activation::none;
    return is_plain ? std::nullopt : std::optional(*gemm);
}

Long repeats_of(const Workload& workload) {
    const auto* conv = std::get_if<ConvWorkload>(&workload);
    return conv != nullptr ? conv->repeats : 1;
}

std::string describe(const Workload& workload) {
    return std::visit([](const auto& each) { return text_of(each); }, workload);
}

double flops(const Workload& workload) {
    return std::visit([](const auto& each) { return flops_of(each); }, workload);
}

double bytes(const Workload& workload) {
    return std::visit([](const auto& each) { return bytes_of(each); }, workload);
}

}  // namespace wavetile::profiler
