// One problem's course: tune, verify, search the peer, race.
#include "benchmark/bench.hpp"

#include <algorithm>
#include <cmath>

#include "benchmark/copy_rate.hpp"
#include "benchmark/empty_launch.hpp"
#include "benchmark/host_time.hpp"
#include "benchmark/stopwatch.hpp"
#include "benchmark/verifier.hpp"
#include "host/command_line.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

namespace {

/// Gives the cause of what `work` throws, after `prefix`, or else nothing.
std::string error_of(const std::function<void()>& work, const std::string& prefix = "") {
    try {
        work();
        return "";
    } catch (const std::exception& error) {
        return prefix + error.what();
    }
}

}  // namespace

Bench::Bench(const BenchmarkOptions& options, const std::vector<Problem>& problems)
    : options_(options),
      device_(select_device(options.target)),
      stream_(checked(OwnedStream::create())),
      arena_(device_),
      peer_(options.has_peer ? make_peer(device_, stream(), options) : nullptr) {
    for (const Problem& problem : problems) arena_.expect(problem);
    const std::string error = error_of([&] {
        rates_ = {.flops = measure_flop_rate(), .bytes = measure_copy_rate(device_, stream())};
    });
    if (!error.empty()) warn("there will be no floor: " + error);
}

Call Bench::call_of(const OurPlan& plan, const ProblemTensors& tensors, Workspace workspace) const {
    return [run = plan.run, tensors, workspace, stream = stream()] {
        check(run(tensors, workspace, stream));
    };
}

double Bench::measure_flop_rate() {
    const Long size = device_.is_emulated ? 64 : 8192;
    const Problem problem{.workload = blas_gemm(size, size, size, "tn", {"f16", "f16"})};
    const ProblemTensors tensors = arena_.tensors_for(problem);
    Call call;
    if (peer_) {
        call = peer_->fastest(problem, tensors, arena_.workspace(peer_->workspace_bytes())).call;
    } else {
        BenchmarkOptions without_search = options_;
        without_search.tunes = false;
        std::vector<TrialRecord> trials;
        const OurPlan plan = tuned_plan(problem, without_search, trials);
        call = call_of(plan, tensors, arena_.workspace(plan.workspace_bytes));
    }
    call();
    return problem.flops() / race({Replay(call, 3, stream())}, {.least_rounds = 3}).front();
}

double Bench::floor_milliseconds(const Problem& problem) const {
    // Matrix cores take in the same bytes a second, whatever the type.
    const double flop_rate =
        rates_.flops * sizeof(f16) / element_type_named(problem.types().input).facts.bytes;
    return std::fmax(problem.flops() / flop_rate, problem.least_bytes() / rates_.bytes);
}

void Bench::run_race(const Problem& problem, const std::vector<Entrant>& entrants) const {
    // The typed default operations get a fixed, long race. The others' is sized by their time.
    int calls = 10;
    RaceLength length{.warm_up_rounds = 30, .least_rounds = 100};
    if (problem.plan_typed == nullptr) {
        double total = 0;
        for (const Entrant& entrant : entrants) total += milliseconds_of(entrant.call, stream());
        calls = calls_to_fill_replay(total / static_cast<double>(entrants.size()));
        length = {.seconds = options_.seconds_per_problem};
    }
    length.rest_seconds = options_.rest_seconds;
    std::vector<Replay> replays;
    replays.reserve(entrants.size());
    for (const Entrant& entrant : entrants) replays.emplace_back(entrant.call, calls, stream());
    const std::vector<double> medians = race(replays, length);
    for (std::size_t i = 0; i < entrants.size(); ++i) *entrants[i].milliseconds = medians[i];
}

void Bench::time_host(std::vector<Entrant> entrants) const {
    std::erase_if(entrants, [](const Entrant& one) { return one.host_microseconds == nullptr; });
    std::vector<Call> calls(entrants.size());
    std::ranges::transform(entrants, calls.begin(), &Entrant::call);
    const std::vector<double> medians =
        host_microseconds_of(calls, options_.seconds_per_problem, device_, stream());
    for (std::size_t i = 0; i < entrants.size(); ++i) *entrants[i].host_microseconds = medians[i];
}

void Bench::fill_in(Outcome& outcome, const Problem& problem, WallTime& wall) {
    const ProblemTensors tensors =
        charged_to(wall.data, [&] { return arena_.tensors_for(problem); });
    const OurPlan tuned =
        charged_to(wall.tune, [&] { return tuned_plan(problem, options_, outcome.trials); });
    outcome.solution = tuned.solution;
    outcome.chosen_by = tuned.chosen_by;
    outcome.launches = static_cast<double>(tuned.launches);
    const OurPlan untuned = charged_to(wall.tune, [&] { return untuned_plan(problem); });
    outcome.untuned_solution = untuned.solution;
    const Workspace workspace = charged_to(wall.data, [&] {
        return arena_.workspace(std::max({tuned.workspace_bytes, untuned.workspace_bytes,
                                          peer_ ? peer_->workspace_bytes() : 0}));
    });

    Verifier verifier(problem, tensors, device_.target);
    const auto verify = [&](const Call& call) {
        const reference::Verdict verdict =
            charged_to(wall.verify, [&] { return verifier.verdict_on(call, stream()); });
        if (!verdict) throw Failure("verification " + verdict.message());
    };
    std::vector<Entrant> entrants;
    const auto enter = [&](const OurPlan& plan, double& milliseconds, double* host_microseconds) {
        const Call call = call_of(plan, tensors, workspace);
        verify(call);
        entrants.push_back(
            {.call = call, .milliseconds = &milliseconds, .host_microseconds = host_microseconds});
    };
    enter(tuned, outcome.milliseconds, &outcome.host_microseconds);
    const bool is_untuned_different = untuned.solution != tuned.solution;
    if (is_untuned_different) {
        outcome.error = error_of([&] { enter(untuned, outcome.untuned_milliseconds, nullptr); },
                                 "the untuned choice: ");
    }
    if (peer_) {
        outcome.peer_error = error_of([&] {
            const PeerChoice choice = charged_to(
                wall.peer_search, [&] { return peer_->fastest(problem, tensors, workspace); });
            outcome.peer_choice = choice.description;
            // It may round more than we may, as Winograd's method does, and still count.
            entrants.push_back({.call = choice.call,
                                .milliseconds = &outcome.peer_milliseconds,
                                .host_microseconds = &outcome.peer_host_microseconds});
            verify(choice.call);
        });
    }

    charged_to(wall.race, [&] {
        run_race(problem, entrants);
        entrants.push_back({.call = [this] { check(launch_empty_kernel(stream())); },
                            .milliseconds = nullptr,
                            .host_microseconds = &outcome.empty_host_microseconds});
        time_host(entrants);
    });
    if (!is_untuned_different) outcome.untuned_milliseconds = outcome.milliseconds;
    outcome.teraflops = problem.flops() / 1e9 / outcome.milliseconds;
}

Outcome Bench::measure(const Problem& problem, WallTime& wall) {
    Outcome outcome{.floor_milliseconds = floor_milliseconds(problem)};
    const std::string error = error_of([&] { fill_in(outcome, problem, wall); });
    if (!error.empty()) outcome.error += (outcome.error.empty() ? "" : "; ") + error;
    return outcome;
}

}  // namespace wavetile::profiler
