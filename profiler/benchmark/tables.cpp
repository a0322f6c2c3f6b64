// Says what the CSV files' columns are, and writes them.
#include "benchmark/tables.hpp"

#include <fmt/format.h>

#include <cmath>

namespace wavetile::profiler {

namespace {

std::string figure(double number) {
    return std::isnan(number) ? "" : fmt::format("{:.6g}", number);
}

}  // namespace

ResultTables::ResultTables(const BenchmarkOptions& options)
    : outcomes_(options.csv_path,
                "set,problem,direction,ms,untuned_ms,peer_ms,floor_ms,ratio,untuned_ratio,tflops,"
                "host_us,peer_host_us,empty_host_us,launches,solution,chosen_by,untuned_solution,"
                "peer_choice,error,peer_error"),
      trials_(options.trials_path, "set,problem,direction,key,solution,outcome,ms,reason") {}

void ResultTables::add(const Problem& problem, const Outcome& outcome) {
    const std::string name = problem.name();
    const std::string direction = problem.direction();
    outcomes_.add({problem.set,
                   name,
                   direction,
                   figure(outcome.milliseconds),
                   figure(outcome.untuned_milliseconds),
                   figure(outcome.peer_milliseconds),
                   figure(outcome.floor_milliseconds),
                   figure(outcome.ratio()),
                   figure(outcome.untuned_ratio()),
                   figure(outcome.teraflops),
                   figure(outcome.host_microseconds),
                   figure(outcome.peer_host_microseconds),
                   figure(outcome.empty_host_microseconds),
                   figure(outcome.launches),
                   outcome.solution,
                   outcome.chosen_by,
                   outcome.untuned_solution,
                   outcome.peer_choice,
                   outcome.error,
                   outcome.peer_error});
    for (const TrialRecord& trial : outcome.trials) {
        trials_.add({problem.set, name, direction, trial.key, trial.solution, trial.outcome,
                     trial.milliseconds > 0 ? figure(trial.milliseconds) : "", trial.reason});
    }
}

}  // namespace wavetile::profiler
