// What an unfinished `run` has measured, so that the same command can go on from there.
#pragma once

#include <optional>
#include <string>

#include "report/report.hpp"
#include "wavetile/tune/results_file.hpp"

namespace wavetile::profiler {

/// A results file in the cache directory. Trouble with it is a warning, since the run does not need
/// it.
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
