// A problem's names, definition and costs.
#include "benchmark/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "host/tensors.hpp"
#include "wavetile/reference/convolution.hpp"
#include "wavetile/reference/gemm.hpp"

namespace wavetile::profiler {

namespace {

std::string conv_name(const ConvWorkload& conv) {
    const auto name = [&](const auto& sizes) {
        return fmt::format("{} n{} c{} k{} g{} in{} f{} s{}",
                           conv.order == Nchw::order ? "nchw" : "nhwc", sizes.batch,
                           sizes.in_channels, sizes.out_channels, sizes.groups,
                           fmt::join(sizes.input, "x"), fmt::join(sizes.filter, "x"),
                           sizes.stride[sizes.stride.size() - 1]);
    };
    return std::visit(name, conv.problem);
}

/// Undoes what `blas_gemm` and the readers do: our row-major product is BLAS's, transposed.
std::string gemm_name(const GemmWorkload& gemm) {
    const auto letter = [](MatrixOrder order) {
        return order == MatrixOrder::row_major ? 'n' : 't';
    };
    const GemmProblem& sizes = gemm.problem;
    return fmt::format("{}x{}x{} {}{}{}", sizes.n, sizes.m, sizes.k, letter(gemm.b_order),
                       letter(gemm.a_order),
                       sizes.batch == 1 ? "" : fmt::format(" batch{}", sizes.batch));
}

Workload as_workload(const Problem& problem) {
    return std::visit([](const auto& one) { return Workload(one); }, problem.workload);
}

/// A 1x1 filter with a stride of 2 reads only a quarter of its input.
Long skipped_inputs(const ConvWorkload& conv) {
    if (conv.direction == ConvDirection::backward_data) return 0;
    const auto skipped = [&](const auto& sizes) {
        Long reads = sizes.batch * sizes.in_channels;
        for (const Long length : sizes.output()) reads *= length;
        for (const Long length : sizes.filter) reads *= length;
        return max<Long>(sizes.input_tensor(conv.order).size() - reads, 0);
    };
    return std::visit(skipped, conv.problem);
}

}  // namespace

const ElementTypes& Problem::types() const {
    return conv() != nullptr ? conv()->types : gemm()->types;
}

std::string Problem::name() const {
    const std::string sizes = conv() != nullptr ? conv_name(*conv()) : gemm_name(*gemm());
    return types().input == "f16" ? sizes : sizes + ' ' + types().input;
}

std::string Problem::direction() const {
    if (conv() == nullptr) return "gemm";
    constexpr std::array names{"fwd", "bwd_data", "bwd_weight"};
    return is_fused ? "fwd_fused" : names[static_cast<int>(conv()->direction)];
}

std::string Problem::title() const { return set + '/' + name() + '/' + direction(); }

std::string Problem::key() const {
    return describe(as_workload(*this)) + (is_fused ? " bias residual relu" : "");
}

reference::Operation Problem::definition() const {
    if (conv() == nullptr) return reference::gemm(gemm()->problem, gemm()->orders());
    const auto define = [&](const auto& sizes) {
        return reference::convolution(sizes, conv()->direction, conv()->order);
    };
    return std::visit(define, conv()->problem);
}

double Problem::flops() const { return profiler::flops(as_workload(*this)); }

double Problem::least_bytes() const {
    Long difference = 0;
    if (conv() != nullptr) {
        difference -= skipped_inputs(*conv()) * element_type_named(types().input).facts.bytes;
    }
    if (is_fused) {
        const reference::Shape output = definition().output;
        difference +=
            (output.size() + output.lengths[1]) * element_type_named(types().output).facts.bytes;
    }
    return bytes(as_workload(*this)) + static_cast<double>(difference);
}

GemmWorkload blas_gemm(Long m, Long n, Long k, std::string_view layout, const ElementTypes& types) {
    const auto order = [](char letter) {
        return letter == 'n' ? MatrixOrder::row_major : MatrixOrder::column_major;
    };
    return {.problem = {.m = n, .n = m, .k = k},
            .a_order = order(layout[1]),
            .b_order = order(layout[0]),
            .types = types};
}

}  // namespace wavetile::profiler
