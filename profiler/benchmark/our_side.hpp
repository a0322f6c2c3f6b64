// wavetile's plans for a problem, behind an interface that keeps the tuner's headers in one file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmark/arena.hpp"
#include "benchmark/options.hpp"

namespace wavetile::profiler {

struct OurPlan {
    std::string solution;
    /// "stored", "tuning" or "estimate".
    std::string chosen_by;
    std::size_t launches;
    std::size_t workspace_bytes;
    std::function<Status(const ProblemTensors&, Workspace, Stream)> run;
};

/// A `TuningTrial`, in words.
struct TrialRecord {
    /// The problem's, in the results file.
    std::string key;
    std::string solution;
    std::string outcome;
    double milliseconds;
    std::string reason;
};

/// Compiles, on all cores, what the two functions below will need. Failures show there.
void compile_for(const std::vector<Problem>& problems, const BenchmarkOptions& options);

/// The cost model's choice.
OurPlan untuned_plan(const Problem& problem);

/// The stored result or the tuner's winner, as far as the options allow. It appends to `trials`.
OurPlan tuned_plan(const Problem& problem, const BenchmarkOptions& options,
                   std::vector<TrialRecord>& trials);

}  // namespace wavetile::profiler
