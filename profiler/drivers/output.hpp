// The lines that a driver prints. Scripts parse the original ones, down to their odd spaces.
#pragma once

#include <string>

#include "drivers/job.hpp"

namespace wavetile::profiler {

/// Everything that is known before the first launch.
void print_job(const Job& job, const Device& device, const AnyPlan& plan);
void print_capture(const std::string& manifest_path);
void print_warm_up();
void print_start(Long repeat);
void print_time(double milliseconds, double flops, const Device& device);
void print_verdict(const reference::Verdict& verdict);

// One line each. The profiler prints them too, since ckProfiler kept their form.
void print_shape(const NamedTensor& tensor);
void print_values(const std::string& label, const HostTensor& values);

struct LoggedTensor {
    std::string label;
    const HostTensor& values;
};

/// A line each, with the labels lined up.
void print_tensors(const LoggedTensor& upper, const LoggedTensor& lower);

}  // namespace wavetile::profiler
