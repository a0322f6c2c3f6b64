#include "tool/dialects.hpp"

#include <fmt/format.h>

#include "drivers/output.hpp"
#include "host/failure.hpp"
#include "host/tensors.hpp"
#include "report/text.hpp"
#include "tool/operands.hpp"
#include "wavetile/op/plan/solution_name.hpp"

namespace wavetile::profiler {

namespace {

/// 0 if it was not timed.
double billions_per_second(double amount, const Measurement& measurement) {
    return measurement.milliseconds > 0 ? amount / 1e6 / measurement.milliseconds : 0;
}

int split_factor(const Measurement& measurement) {
    return max(checked(detail::SolutionName::parse(measurement.solution)).parts, 1);
}

std::string type_word(const std::string& name) {
    return name == "i8" ? "int8" : name.starts_with("e4m3") ? "fp8" : name;
}

const char* layout_word(MatrixOrder order) {
    return order == MatrixOrder::row_major ? "RowMajor" : "ColumnMajor";
}

Long leading_of(const GemmProblem::Matrix& matrix, MatrixOrder order) {
    return order == MatrixOrder::row_major ? matrix.row_stride : matrix.column_stride;
}

void print_shapes(const Workload& workload) {
    if (const auto* conv = std::get_if<ConvWorkload>(&workload)) {
        ConvWorkload forward = *conv;
        forward.direction = ConvDirection::forward;
        forward.repeats = 1;
        const reference::Operation definition = definitions_of(forward).front();
        print_shape({"input", definition.first});
        print_shape({"weight", definition.second});
        print_shape({"output", definition.output});
        return;
    }
    for (const reference::Operation& definition : definitions_of(workload)) {
        // A matrix's first dimension is its batch.
        const bool is_batched = definition.output.lengths[0] != 1;
        const auto shown = [is_batched](const reference::Shape& matrix) {
            return is_batched ? matrix : reordered(matrix, {1, 2});
        };
        print_shape({is_batched ? "a_g_m_k" : "a_m_k", shown(definition.first)});
        print_shape({is_batched ? "b_g_k_n" : "b_k_n", shown(definition.second)});
        print_shape({is_batched ? "c_g_m_n" : "c_m_n", shown(definition.output)});
    }
}

}  // namespace

bool DialectPrinter::is_ck(const char* operation) const {
    return request_.dialect.program == Program::ck_profiler &&
           request_.dialect.operation == operation;
}

std::string DialectPrinter::labelled_name(const Measurement& measurement) const {
    return measurement.solution + (device_.is_emulated ? " (emulated)" : "");
}

std::string DialectPrinter::figures_text(const Measurement& measurement, int width) const {
    return fmt::format(
        "{:>{}} ms, {:g} TFlops, {:g} GB/s, {}", fmt::format("{:g}", measurement.milliseconds),
        max(width, 1), billions_per_second(flops(request_.workload), measurement) / 1000,
        billions_per_second(bytes(request_.workload), measurement), labelled_name(measurement));
}

void DialectPrinter::print_start(std::size_t instances) const {
    print_shapes(request_.workload);
    fmt::print("device: {}{}\n", device_.name,
               device_.is_emulated ? " (all times are emulated on the CPU)" : "");
    fmt::print("{}found {} instances\n", is_ck("grouped_conv_fwd") ? "ckProfiler " : "", instances);
    static_cast<void>(std::fflush(stdout));
}

void DialectPrinter::print_measurement(const Measurement& measurement) const {
    using enum Measurement::Outcome;
    const std::string reason = printable_text(measurement.reason);
    if (measurement.outcome == refused) {
        fmt::print(fmt::runtime(is_ck("grouped_gemm")
                                    ? "Instance: {}, does not support this GEMM problem\n"
                                    : "{} does not support this problem\n"),
                   measurement.solution);
        fmt::print("    because {}\n", reason);
    } else if (measurement.is_fault()) {
        static_cast<void>(std::fflush(stdout));
        fmt::print(stderr, "{}: {}\n", measurement.solution, reason);
    } else {
        std::string split;
        if (is_ck("gemm_splitk") || is_ck("gemm_universal") || is_ck("grouped_gemm")) {
            split = ", KBatch ";
        }
        if (is_ck("grouped_conv_bwd_weight")) split = ", SplitK ";
        if (!split.empty()) split += std::to_string(split_factor(measurement));
        fmt::print("Perf: {}{}\n", figures_text(measurement, is_ck("batched_gemm") ? 0 : 10),
                   split);
    }
    static_cast<void>(std::fflush(stdout));
}

void DialectPrinter::print_ck_best(const Measurement& best) const {
    const Workload& workload = request_.workload;
    if (std::holds_alternative<ConvWorkload>(workload)) {
        fmt::print(
            "Best configuration parameters:\n"
            "name: {}\navg_time: {:g}\ntflops: {:g}\nGB/s: {:g}{}\n",
            labelled_name(best), best.milliseconds,
            billions_per_second(flops(workload), best) / 1000,
            billions_per_second(bytes(workload), best),
            is_ck("grouped_conv_bwd_weight") ? fmt::format(", SplitK {}", split_factor(best)) : "");
    } else if (is_ck("batched_gemm") || is_ck("grouped_gemm")) {
        fmt::print("Best Perf: {}{}\n", figures_text(best),
                   is_ck("grouped_gemm") ? ", KBatch = 1" : "");
    } else {
        const auto& gemm = std::get<GemmWorkload>(workload);
        const GemmProblem& problem = gemm.problem;
        fmt::print(
            "Best Perf for datatype = {} ALayout =  {} BLayout =  {} M = {} N = {} K = {} "
            "StrideA = {} StrideB = {} StrideC = {}{} : {}\n",
            type_word(gemm.types.output), layout_word(gemm.a_order), layout_word(gemm.b_order),
            problem.m, problem.n, problem.k, leading_of(problem.a(gemm.a_order), gemm.a_order),
            leading_of(problem.b(gemm.b_order), gemm.b_order),
            problem.d(MatrixOrder::row_major).row_stride,
            is_ck("gemm") ? "" : fmt::format(" KBatch = {}", split_factor(best)),
            figures_text(best));
    }
}

void DialectPrinter::print_miopen_best(const Measurement& best, std::size_t index,
                                       const reference::Verdict& verdict) const {
    struct Names {
        const char* kernel;
        const char* check;
    };
    constexpr Names directions[] = {{"Forward", "Forward Convolution"},
                                    {"Backward Data", "Backward Convolution Data"},
                                    {"Backward Weights", "Backward Convolution Weights"}};
    const Names& names = directions[static_cast<int>(request_.dialect.direction)];
    const auto& conv = std::get<ConvWorkload>(request_.workload);
    constexpr int implicit_gemm = 5;  // Its number among MIOpen's algorithms.
    fmt::print("MIOpen {} Conv. Algorithm: {}, Solution: {}/{}\n", names.kernel, implicit_gemm,
               index, best.solution);
    if (request_.settings.time) {
        fmt::print("GPU Kernel Time {} Conv. Elapsed: {:f} ms (average){}\n", names.kernel,
                   best.milliseconds, device_.is_emulated ? " (emulated)" : "");
        const double written = static_cast<double>(conv.repeats) *
                               static_cast<double>(definitions_of(conv).front().output.size()) *
                               element_type_named(conv.types.output).facts.bytes;
        std::string titles, values;
        for (const OutputColumn& column : request_.dialect.columns) {
            titles += column.name + ", ";
            values += column.value + ", ";
        }
        fmt::print("stats: {}flopCnt, bytesRead, bytesWritten, GFLOPs, GB/s, timeMs\n", titles);
        fmt::print("stats: {}{:.0f}, {:.0f}, {:.0f}, {:.0f}, {:.0f}, {:f}\n", values, flops(conv),
                   bytes(conv) - written, written, billions_per_second(flops(conv), best),
                   billions_per_second(bytes(conv), best), best.milliseconds);
    }
    if (best.outcome == Measurement::Outcome::verified) {
        // Each element has its own tolerance. These are of the one that differs most.
        const reference::Comparison& worst = verdict.largest_difference;
        const double tolerance = max(worst.highest - worst.expected, worst.expected - worst.lowest);
        fmt::print("{} Verifies OK on CPU reference ({:g} {} {:g})\n", names.check,
                   worst.difference(), worst.difference() < tolerance ? "<" : "<=", tolerance);
    }
}

void DialectPrinter::print_blas_best(const Measurement& best) const {
    std::string titles, values;
    for (const OutputColumn& column : request_.dialect.columns) {
        titles += column.name + ',';
        values += column.value + ',';
    }
    values += fmt::format("{:g},", billions_per_second(flops(request_.workload), best));
    if (request_.dialect.program == Program::rocblas_bench) {
        titles += "rocblas-Gflops,";
    } else {
        titles += "hipblaslt-Gflops,hipblaslt-GB/s,";
        values += fmt::format("{:g},", billions_per_second(bytes(request_.workload), best));
    }
    fmt::print("Best solution: {}\n{}us\n{}{:g}\n", labelled_name(best), titles, values,
               best.milliseconds * 1000);
}

void DialectPrinter::print_best(const ProblemReport& report, std::size_t index,
                                const reference::Verdict& verdict) const {
    if (!report.best) return;
    const Measurement& best = report.measurements[*report.best];
    // Before the lines that scripts expect to come last.
    fmt::print("C++: {}\n", report.instantiation);
    if (request_.dialect.program == Program::ck_profiler) {
        print_ck_best(best);
    } else if (request_.dialect.program == Program::miopen_driver) {
        print_miopen_best(best, index, verdict);
    } else {
        print_blas_best(best);
    }
}

}  // namespace wavetile::profiler
