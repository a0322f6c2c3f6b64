// Prepares candidates on all cores, then holds a quick heat and a careful final.
#include "benchmark/peer/search.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "benchmark/stopwatch.hpp"
#include "benchmark/threads.hpp"

namespace wavetile::profiler {

namespace {

struct Runner {
    std::string name;
    /// Empty once it has failed, and then `refusal` says why.
    Call call{};
    std::string refusal{};
    /// Infinite if it was dropped or has failed.
    double milliseconds = HUGE_VAL;

    void attempt(const std::function<void()>& step) {
        try {
            step();
        } catch (const std::exception& error) {
            call = nullptr;
            refusal = error.what();
            milliseconds = HUGE_VAL;
            // Otherwise a later, unrelated call would find this error.
            static_cast<void>(cudaGetLastError());
        }
    }
};

std::vector<Runner> prepared(const std::vector<Candidate>& candidates, int threads) {
    using wavetile::detail::backend::checked;
    int device = 0;
    check(checked(cudaGetDevice(&device), "finding the current device"));
    std::vector<Runner> runners(candidates.size());
    run_jobs(candidates.size(), threads, [&](std::size_t i, int thread) {
        runners[i].name = candidates[i].name;
        runners[i].attempt([&] {
            // A new thread has no context, and loading a kernel needs one.
            check(checked(cudaSetDevice(device), "setting the device"));
            runners[i].call = candidates[i].prepare(thread);
        });
    });
    return runners;
}

/// A first call may load or compile its kernels. Without the host's time, what is left is no more
/// than the kernels took.
double first_run_lower_bound(const Call& call, Stream stream) {
    double host_seconds = 0;
    const double whole = milliseconds_of([&] { charged_to(host_seconds, call); }, stream);
    return whole - host_seconds * 1000;
}

/// A single launch of a short kernel would time the host, so the heat uses small graphs.
double heat_milliseconds(const Call& call, double best, Stream stream) {
    constexpr double cold_start_milliseconds = 0.03;
    const auto is_hopeless = [&](double time) {
        return time > 1.5 * best + cold_start_milliseconds;
    };
    if (is_hopeless(first_run_lower_bound(call, stream))) return HUGE_VAL;
    constexpr double heat_length_milliseconds = 0.2;
    const double expected = std::isinf(best) ? milliseconds_of(call, stream) : best;
    const double calls = std::clamp(heat_length_milliseconds / expected, 1.0, 20.0);
    const Replay replay(call, static_cast<int>(calls), stream);
    const double first = replay.milliseconds();
    return is_hopeless(first) ? first : min(first, replay.milliseconds());
}

/// The clock drifts during the heat, so those that came close race again, in turn. They rest as
/// they will in the race against us: another may be the fastest at the power limit.
const Runner& run_final(std::span<const Runner> ranked, Stream stream) {
    constexpr std::size_t most_finalists = 6;
    const double best = ranked.front().milliseconds;
    std::size_t count = 1;
    while (count < min(ranked.size(), most_finalists) && ranked[count].milliseconds < 1.25 * best) {
        ++count;
    }
    if (count == 1) return ranked.front();
    // To save time, turns and rests are both shorter than in that race.
    constexpr double shortening = 4;
    std::vector<Replay> replays;
    replays.reserve(count);
    for (const Runner& finalist : ranked.first(count)) {
        replays.emplace_back(finalist.call, calls_to_fill_replay(shortening * best), stream);
    }
    const std::vector<double> medians = race(replays, {.least_rounds = 5, .rest_seconds = 0.002});
    return ranked[std::ranges::min_element(medians) - medians.begin()];
}

}  // namespace

SearchResult fastest_candidate(const std::vector<Candidate>& candidates, int threads,
                               Stream stream) {
    if (candidates.empty()) throw Failure("it offers no way to run this problem");
    std::vector<Runner> runners = prepared(candidates, threads);
    double best = HUGE_VAL;
    for (Runner& runner : runners) {
        if (!runner.call) continue;
        runner.attempt([&] { runner.milliseconds = heat_milliseconds(runner.call, best, stream); });
        best = min(best, runner.milliseconds);
    }
    if (std::isinf(best)) {
        throw Failure("none of its " + std::to_string(runners.size()) +
                      " candidates runs; the first: " + runners.front().refusal);
    }
    std::erase_if(runners, [](const Runner& runner) { return !runner.call; });
    std::ranges::sort(runners, {}, &Runner::milliseconds);
    const Runner& winner = run_final(runners, stream);
    return {.name = winner.name, .call = winner.call, .candidates_run = runners.size()};
}

}  // namespace wavetile::profiler
