#include "tool/measurer.hpp"

#include <algorithm>
#include <utility>

#include "host/failure.hpp"
#include "report/text.hpp"
#include "tool/instantiation.hpp"

namespace wavetile::profiler {

namespace {

using Outcome = Measurement::Outcome;
using Origin = ProblemReport::Origin;

bool may_win(const Measurement& measurement) {
    return measurement.outcome == Outcome::verified || measurement.outcome == Outcome::unverified;
}

Measurement measurement_of(const TuningTrial& trial) {
    Measurement measurement{.solution = trial.solution,
                            .reason = trial.reason,
                            .milliseconds = trial.milliseconds,
                            .workspace_bytes = trial.workspace_bytes};
    switch (trial.outcome) {
        case TuningTrial::Outcome::won:
        case TuningTrial::Outcome::timed: measurement.outcome = Outcome::unverified; break;
        case TuningTrial::Outcome::wrong: measurement.outcome = Outcome::wrong; break;
        case TuningTrial::Outcome::failed: measurement.outcome = Outcome::failed; break;
        case TuningTrial::Outcome::out_of_time:
            measurement.reason = "the time limit came first";
            [[fallthrough]];
        case TuningTrial::Outcome::dropped: measurement.outcome = Outcome::dropped; break;
    }
    return measurement;
}

}  // namespace

Measurer::Measurer(Request request, const Device& device, ResultsFiles results,
                   const InspectionFlags& inspection)
    : request_(std::move(request)),
      device_(device),
      results_(std::move(results)),
      inspection_(inspection),
      solver_(request_.workload) {}

PlanOptions Measurer::plan_options() const {
    PlanOptions options;
    if (request_.settings.workspace_limit) {
        options.workspace_limit = *request_.settings.workspace_limit;
    }
    if (request_.settings.split_k.size() == 1) {
        options.split = Split::split_k;
        options.parts = static_cast<int>(request_.settings.split_k.front());
    }
    return options;
}

Solutions Measurer::solutions() const {
    const std::vector<Long>& factors = request_.settings.split_k;
    PlanOptions options = plan_options();
    if (factors.size() <= 1 || solver_.tunable() == nullptr) return solver_.solutions(options);
    Solutions all;
    options.split = Split::split_k;
    for (const Long parts : factors) {
        options.parts = static_cast<int>(parts);
        const Solutions some = solver_.solutions(options);
        if (parts == factors.front()) all.refusing = some.refusing;
        // A short reduction gives the same solution for several factors.
        for (const Solution& solution : some.taking) {
            if (std::ranges::count(all.taking, solution.name, &Solution::name) == 0) {
                all.taking.push_back(solution);
            }
        }
    }
    return all;
}

std::string Measurer::requested_solution() const {
    const RunSettings& settings = request_.settings;
    if (settings.choice == InstanceChoice::by_name) {
        const auto solution = solver_.solution_named(settings.instance_name, plan_options());
        if (!solution) {
            throw Failure(settings.instance_name + " is refused: " + solution.status().message());
        }
        return solution->name;
    }
    const std::vector<Solution> all = solutions().taking;
    if (!is_within<Long>(settings.instance_index, std::ssize(all))) {
        throw Failure("there is no solution " + std::to_string(settings.instance_index) +
                      ": the problem has " + std::to_string(all.size()) +
                      ", counted from 0 (--list-instances shows them)");
    }
    return all[settings.instance_index].name;
}

std::optional<tune::Entry> Measurer::stored_result() const {
    if (solver_.tunable() == nullptr || !request_.settings.split_k.empty()) return std::nullopt;
    const tune::Entry key = checked(solver_.tunable()->results_key());
    for (const std::filesystem::path& path : results_) {
        auto entry = tune::results_in(path).find(key.device, key.problem);
        if (!entry) continue;
        const auto solution = solver_.solution_named(entry->solution, plan_options());
        if (solution) {
            entry->milliseconds *= repeats();
            return entry;
        }
        detail::warn_once("the stored result for \"" + key.problem +
                          "\" is skipped: " + printable_text(solution.status().message()));
    }
    return std::nullopt;
}

Measurer::Choice Measurer::chosen_solution(bool uses_stored) const {
    const InstanceChoice choice = request_.settings.choice;
    if (choice == InstanceChoice::by_name || choice == InstanceChoice::by_index) {
        return {requested_solution(), Origin::named};
    }
    if (const auto stored = uses_stored ? stored_result() : std::nullopt) {
        return {stored->solution, Origin::stored};
    }
    return {solver_.estimated_solution(plan_options()), Origin::guessed};
}

ProblemReport Measurer::report_of(std::vector<Measurement> measurements,
                                  std::optional<std::size_t> best, Origin origin) const {
    const Workload& workload = request_.workload;
    ProblemReport report{.problem = describe(workload),
                         .type = element_types_of(workload).input,
                         .flops = flops(workload),
                         .bytes = bytes(workload),
                         .measurements = std::move(measurements),
                         .origin = origin};
    if (best && may_win(report.measurements[*best])) {
        report.best = best;
        report.instantiation = instantiation_of(
            workload, checked(solver_.solution_named(report.measurements[*best].solution, {})));
    }
    return report;
}

double Measurer::milliseconds_of(const ReadyPlan& plan, const DeviceBuffer& workspace) const {
    const auto runs = [&](Long count) {
        return [&, count](Stream stream) -> Status {
            for (Long turn = 0; turn < count; ++turn) {
                WAVETILE_TRY(plan.run(operands_->pointers(turn), workspace, stream));
            }
            return {};
        };
    };
    const RunSettings& settings = request_.settings;
    check(runs(settings.warm_up)(stream_->get()));
    constexpr Long most_in_a_graph = 256;
    const Long replays = ceil_div(settings.iterations, most_in_a_graph);
    const Long count = ceil_div(settings.iterations, replays);
    const auto replay = checked(detail::Replay::record(runs(count), stream_->get()));
    // The first replay also sends the graph to the device.
    checked(replay.milliseconds());
    double total = 0;
    for (Long i = 0; i < replays; ++i) total += checked(replay.milliseconds());
    return total / static_cast<double>(replays * count);
}

Measurement Measurer::measure(const std::string& solution) {
    if (!operands_) operands_.emplace(request_, device_);
    if (!stream_) stream_ = checked(OwnedStream::create());
    const RunSettings& settings = request_.settings;
    Measurement measurement{.solution = solution};
    try {
        const ReadyPlan plan = checked(solver_.plan(solution));
        measurement.workspace_bytes = plan.workspace_bytes;
        if (plan.workspace_bytes > operands_->spare_bytes()) {
            throw Failure("there is no room for its workspace");
        }
        const DeviceBuffer workspace = poisoned_buffer(plan.workspace_bytes);
        if (inspection_.any()) {
            inspect_run(inspection_, solution, [&] {
                return plan.run(operands_->pointers(0), workspace, stream_->get());
            });
        }
        operands_->poison_outputs();
        const double first_run = checked(detail::Replay::milliseconds_of(
            [&](Stream stream) { return plan.run(operands_->pointers(0), workspace, stream); },
            stream_->get()));
        if (settings.print_tensors) operands_->print();
        if (settings.verify) {
            verdict_ = operands_->verify();
            measurement.outcome = verdict_.passed() ? Outcome::verified : Outcome::wrong;
            if (!verdict_.passed()) measurement.reason = verdict_.message();
        }
        // The emulator has nothing to warm up, and is too slow to repeat.
        if (settings.time) {
            measurement.milliseconds =
                device_.is_emulated ? first_run : milliseconds_of(plan, workspace);
        }
    } catch (const Failure& failure) {
        measurement.outcome = Outcome::failed;
        measurement.reason = failure.what();
    }
    return measurement;
}

ProblemReport Measurer::measure_one(const std::string& solution, Origin origin) {
    return report_of({measure(solution)}, 0, origin);
}

void Measurer::store_if_comparable(const std::vector<Measurement>& sweep,
                                   const Measurement& best) const {
    const RunSettings& settings = request_.settings;
    const bool is_restricted =
        !settings.split_k.empty() || settings.workspace_limit || fused_gemm_of(request_.workload);
    const bool is_proven = settings.verify && settings.time && !verdict_.has_zero_input;
    if (is_restricted || !is_proven || solver_.tunable() == nullptr) return;
    tune::Entry entry = checked(solver_.tunable()->results_key());
    entry.solution = best.solution;
    entry.milliseconds = best.milliseconds / repeats();
    entry.is_complete = std::ranges::count(sweep, Outcome::failed, &Measurement::outcome) == 0;
    entry.version = WAVETILE_VERSION;
    const Status saved = tune::results_in(results_.front()).save(entry);
    if (!saved) warn(saved.message());
}

ProblemReport Measurer::sweep(const Listener& listener) {
    if (!operands_) operands_.emplace(request_, device_);
    const Solutions all = solutions();
    std::vector<std::string> names;
    names.reserve(all.taking.size());
    for (const Solution& solution : all.taking) names.push_back(solution.name);
    solver_.compile_ahead(names);

    std::vector<Measurement> measurements;
    std::optional<std::size_t> best;
    reference::Verdict best_verdict;
    for (const std::string& name : names) {
        const Measurement& latest = measurements.emplace_back(measure(name));
        listener(latest);
        if (may_win(latest) && (!best || latest.milliseconds < measurements[*best].milliseconds)) {
            best = measurements.size() - 1;
            best_verdict = verdict_;
        }
    }
    verdict_ = best_verdict;
    if (best) store_if_comparable(measurements, measurements[*best]);
    for (const Refusal& refusal : all.refusing) {
        listener(measurements.emplace_back(Measurement{
            .solution = refusal.instance, .outcome = Outcome::refused, .reason = refusal.reason}));
    }
    return report_of(std::move(measurements), best, Origin::measured);
}

ProblemReport Measurer::search(std::optional<double> seconds) {
    if (solver_.tunable() == nullptr) return sweep([](const Measurement&) {});
    // First, so that a problem too large for the machine fails before its search.
    operands_.emplace(request_, device_);
    TuneOptions options{.workspace_limit = plan_options().workspace_limit, .stores_result = false};
    if (seconds) options.seconds = *seconds;
    const TuneResult found = checked(solver_.tunable()->find_fastest(options));

    std::vector<Measurement> measurements;
    measurements.reserve(found.trials.size());
    for (const TuningTrial& trial : found.trials) measurements.push_back(measurement_of(trial));
    const auto best = static_cast<std::size_t>(
        std::ranges::find(found.trials, TuningTrial::Outcome::won, &TuningTrial::outcome) -
        found.trials.begin());
    // The search has timed the winner, so this run is only for the host's reference.
    request_.settings.verify = true;
    request_.settings.time = false;
    measurements[best] = measure(found.best.solution);
    measurements[best].milliseconds = found.best.milliseconds;
    for (Measurement& measurement : measurements) measurement.milliseconds *= repeats();
    if (measurements[best].outcome == Outcome::verified) {
        check(tune::results_in(results_.front()).save(found.best));
    }
    return report_of(std::move(measurements), best, Origin::measured);
}

ProblemReport Measurer::recalled(const tune::Entry& entry, Origin origin) const {
    const Solution solution = checked(solver_.solution_named(entry.solution, {}));
    return report_of({{.solution = entry.solution,
                       .outcome = Outcome::verified,
                       .reason = "measured earlier",
                       .milliseconds = entry.milliseconds,
                       .workspace_bytes = solution.workspace_bytes}},
                     0, origin);
}

}  // namespace wavetile::profiler
