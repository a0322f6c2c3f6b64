// What all drivers do alike, once each has turned its arguments into a problem.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "drivers/init_methods.hpp"
#include "host/command_line.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

/// A tensor as the output shows it: its dimensions are in storage order.
struct NamedTensor {
    const char* name;
    reference::Shape shape;
};

struct NamedAxes {
    const char* name;
    Array<Long, 2> values;
};

/// The lines that a driver prints first.
struct Header {
    Long layout;
    std::vector<NamedTensor> tensors;
    std::vector<NamedAxes> axes{};
    std::string algorithm;
};

/// One problem as a driver runs it: what to print, how to plan it and how to check it.
struct Job {
    Header header;
    /// About what runs, on stdout.
    std::vector<std::string> notes{};
    /// About arguments that were not taken at their word, on stderr.
    std::vector<std::string> warnings{};

    reference::Operation operation;
    TensorTypes types;
    double flops;
    /// The arguments that can make a tensor large.
    std::vector<const char*> size_arguments;
    std::function<Result<AnyPlan>(const PlanOptions&)> plan;

    NamedTensor first;
    NamedTensor second;
    const char* output_name;
    InitStyle init_style;
    /// The log has the second input before the first, and the device's result before the host's.
    bool logs_in_reverse = false;
};

/// `shape` with only the given dimensions, in that order.
reference::Shape reordered(const reference::Shape& shape, std::initializer_list<int> dimensions);

/// What `--help` says of the first six arguments, where the drivers differ.
struct LeadingHelp {
    std::string layout;
    std::string algorithm;
    /// The two tensors that `init` fills.
    std::string inputs;
    InitStyle init_style;
};

/// The six parameters that every driver starts with, and then `sizes`.
Usage driver_usage(const LeadingHelp& help, const std::vector<Parameter>& sizes);

/// A whole driver: it gives the exit status.
int run_driver(const Usage& usage, Words words,
               const std::function<Job(const CommandLine&)>& make_job);

}  // namespace wavetile::profiler
