// What the commands that measure have in common: the device, the results files and the reports.
#pragma once

#include <cstddef>

#include "tool/measurer.hpp"
#include "tool/options.hpp"

namespace wavetile::profiler {

class Session {
public:
    /// Throws now if a report could not be written at the end.
    explicit Session(const Options& options);

    const Device& device() const { return device_; }
    const ResultsFiles& results_files() const { return results_; }

    /// With `--instance` applied to the request.
    Measurer measurer_for(Request request) const;

    void add(ProblemReport problem);
    /// Each prints the error and makes the exit status a failure. Bad input also goes to the
    /// reports.
    void add_fault(const std::string& error);
    void add_bad_input(const std::string& error);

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

void print_solutions(const Solutions& solutions);

}  // namespace wavetile::profiler
