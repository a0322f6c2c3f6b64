// What the commands that measure have in common: the device, the results files and the reports.
#pragma once

#include <cstddef>

#include "tool/measurer.hpp"
#include "tool/options.hpp"

namespace wavetile::profiler {

class Session {
public:
    /// Throws now if a report could not be written at the end, or would replace an input, the
    /// tuning results or another report.
    explicit Session(const Options& options);

    const Device& device() const { return device_; }
    const ResultsFiles& results_files() const { return results_; }

    /// With `--instance` applied to the request.
    Measurer measurer_for(Request request) const;

    void add(ProblemReport problem);
    /// Prints the error, and makes the exit status a failure.
    void add_fault(const std::string& error);
    /// The same, and the error goes into the reports too.
    void add_bad_input(const std::string& error);

    /// What `--list-instances` prints for one problem.
    void print_solutions(const Request& request) const;

    int exit_status() const;
    /// Writes the reports, and gives the exit status.
    int finish() const;
    const Report& report() const { return report_; }

private:
    const Options& options_;
    Device device_;
    ResultsFiles results_;
    Report report_;
    bool has_failure_ = false;
};

/// The file that `--results` names, or else the one that planning reads.
std::filesystem::path results_path(const Options& options);

}  // namespace wavetile::profiler
