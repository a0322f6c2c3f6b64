// What an unfinished `run` or `tune` has measured, so that the same command can go on from there.
#pragma once

#include <optional>
#include <string>

#include "report/report.hpp"
#include "wavetile/tune/results_file.hpp"

namespace wavetile::profiler {

/// A results file in the cache directory. Its name covers the device, so each entry's `device` is
/// free to hold the solution's origin. Trouble with the file is only a warning.
class Journal {
public:
    /// `identity` holds all that decides what the run measures.
    explicit Journal(const std::string& identity);

    struct Record {
        tune::Entry entry;
        ProblemReport::Origin origin;
    };
    std::optional<Record> find(const std::string& problem);
    /// Only a verified best is worth resuming from.
    void add(const ProblemReport& problem);
    void remove();

private:
    tune::ResultsFile file_;
    bool has_warned_ = false;
};

}  // namespace wavetile::profiler
