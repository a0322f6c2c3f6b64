// Formats a driver's output with {fmt}, which no other file of the drivers includes.
#include "drivers/output.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace wavetile::profiler {

namespace {

/// What follows may take minutes, and the output may be a pipe.
void flush_output() { static_cast<void>(std::fflush(stdout)); }

std::string joined(const reference::Coordinates& numbers, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("{}{}", i > 0 ? ", " : "", numbers[i]);
    return text;
}

void print_header(const Header& header) {
    fmt::print("layout: {}\n", header.layout);
    for (const NamedTensor& tensor : header.tensors) print_shape(tensor);
    for (const auto& [name, values] : header.axes) {
        fmt::print("{} size 2, {{{}, {}, }}\n", name, values[0], values[1]);
    }
    fmt::print("{}\n", header.algorithm);
}

void print_launch(const LaunchSummary& launch) {
    fmt::print("instance: {}\n", launch.instance);
    if (launch.role == LaunchSummary::Role::gemm) {
        const Long k0 = ceil_div<Long>(launch.k, launch.k_pack);
        fmt::print("a_k0_m_k1_grid_desc{{{}, {}, {}}}\n", k0, launch.m, launch.k_pack);
        fmt::print("b_k0_n_k1_grid_desc{{{}, {}, {}}}\n", k0, launch.n, launch.k_pack);
        fmt::print("c_m_n_grid_desc{{ {}, {}}}\n", launch.m, launch.n);
    }
    fmt::print("launch_and_time_kernel: grid_dim {{{}, 1, 1}}, block_dim {{{}, 1, 1}} \n",
               launch.blocks, launch.threads);
}

}  // namespace

void print_job(const Job& job, const Device& device, const AnyPlan& plan) {
    for (const std::string& warning : job.warnings) warn(warning);
    print_header(job.header);
    const std::string chip = fmt::format(" ({})", facts_of(device.target).name);
    fmt::print("device: {}{}\n", device.name, device.is_emulated ? "" : chip);
    fmt::print("types: {} inputs, {} sums, {} result\n", job.types.input->facts.name,
               job.types.input->sum_facts.name, job.types.output->facts.name);
    if (plan.workspace_bytes > 0) fmt::print("workspace: {} bytes\n", plan.workspace_bytes);
    for (const std::string& note : job.notes) fmt::print("note: {}\n", note);
    for (const Compilation& compilation : plan.compilations) {
        fmt::print("Compile time : {:g} ms, cache {}, {}\n", compilation.milliseconds,
                   compilation.was_cached ? "hit" : "miss", compilation.compiler);
    }
    for (const LaunchSummary& launch : plan.launches) print_launch(launch);
}

void print_capture(const std::string& manifest_path) {
    fmt::print("capture: {}\n", manifest_path);
    flush_output();
}

void print_warm_up() { fmt::print("Warm up\n"); }

void print_start(Long repeat) {
    fmt::print("Start running {} times...\n", repeat);
    flush_output();
}

void print_time(double milliseconds, double flops, const Device& device) {
    fmt::print("Average time : {:g} ms, {:g} TFlop/s{}\n", milliseconds, flops / 1e9 / milliseconds,
               device.is_emulated ? " (emulated on the CPU)" : "");
    flush_output();
}

void print_verdict(const reference::Verdict& verdict) {
    const reference::Comparison& largest = verdict.largest_difference;
    fmt::print("error: {:g}\n", verdict.total_difference);
    fmt::print("max_diff: {:g}, {:g}, {:g}\n", largest.difference(), largest.expected,
               largest.actual);
    fmt::print("verification: {}{}\n", verdict.message(),
               verdict.has_zero_input ? "; but an input is all zeros, which proves nothing" : "");
}

void print_shape(const NamedTensor& tensor) {
    const reference::Shape& shape = tensor.shape;
    fmt::print("{}: dim {}, lengths {{{}}}, strides {{{}}}\n", tensor.name, shape.rank,
               joined(shape.lengths, shape.rank), joined(shape.strides, shape.rank));
}

void print_values(const std::string& label, const HostTensor& values) {
    fmt::print("{}: ", label);
    for (Long i = 0; i < values.size(); ++i) fmt::print("{}{:g}", i > 0 ? "," : "", values[i]);
    fmt::print("\n");
}

void print_tensors(const LoggedTensor& upper, const LoggedTensor& lower) {
    const std::size_t width = max(upper.label.size(), lower.label.size());
    for (const LoggedTensor* tensor : {&upper, &lower}) {
        print_values(fmt::format("{:{}}", tensor->label, width), tensor->values);
    }
}

}  // namespace wavetile::profiler
