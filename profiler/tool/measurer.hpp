// Runs, verifies and times solutions to one problem.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/inspected_run.hpp"
#include "report/report.hpp"
#include "tool/solver.hpp"

namespace wavetile::profiler {

/// Where results are looked up, in order. New ones go to the first.
using ResultsFiles = std::vector<std::filesystem::path>;

/// Its members throw `Failure`. A solution's own failure is a measurement instead.
class Measurer {
public:
    using Listener = std::function<void(const Measurement&)>;

    Measurer(Request request, const Device& device, ResultsFiles results,
             const InspectionFlags& inspection = {});

    /// With the splits that the request asks for.
    Solutions solutions() const;
    struct Choice {
        std::string name;
        ProblemReport::Origin origin;
    };
    /// The one that the request names or numbers, or else the one that a plan would take.
    Choice chosen_solution(bool uses_stored) const;
    /// Only one whose solution still takes the problem. Its time is for all the repeats.
    std::optional<tune::Entry> stored_result() const;

    void compile(const std::string& solution) const { solver_.compile_ahead({solution}); }

    ProblemReport measure_one(const std::string& solution, ProblemReport::Origin origin);
    /// Stores the best if it was timed, and verified on inputs that are not all zeros, with no
    /// epilogue, split factor or workspace limit.
    ProblemReport sweep(const Listener& listener);
    /// The library's search. Its winner is stored once the host's reference agrees with it too.
    ProblemReport search(std::optional<double> seconds);
    /// The report of a measurement that an earlier process made. It runs nothing.
    ProblemReport recalled(const tune::Entry& entry, ProblemReport::Origin origin) const;

    /// The verdict on the last report's best solution.
    const reference::Verdict& verdict() const { return verdict_; }

private:
    /// The search and the results file know only one of a workload's repeats, so their times are
    /// shorter than a report's by this factor.
    double repeats() const { return static_cast<double>(repeats_of(request_.workload)); }
    PlanOptions plan_options() const;
    std::string requested_solution() const;
    ProblemReport report_of(std::vector<Measurement> measurements, std::optional<std::size_t> best,
                            ProblemReport::Origin origin) const;
    void store_if_comparable(const std::vector<Measurement>& sweep, const Measurement& best) const;
    Measurement measure(const std::string& solution);
    double milliseconds_of(const ReadyPlan& plan, const DeviceBuffer& workspace) const;

    Request request_;
    Device device_;
    ResultsFiles results_;
    InspectionFlags inspection_;
    Solver solver_;
    /// Made when the first solution runs.
    std::optional<Operands> operands_;
    std::optional<OwnedStream> stream_;
    reference::Verdict verdict_;
};

}  // namespace wavetile::profiler
