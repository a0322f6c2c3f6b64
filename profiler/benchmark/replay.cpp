// Adapts the library's graph replays to the benchmark, and races them.
#include "benchmark/replay.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "benchmark/stopwatch.hpp"
#include "host/failure.hpp"
#include "wavetile/runtime/kept_text.hpp"

namespace wavetile::profiler {

namespace {

/// The library's replays take a status where the benchmark throws.
wavetile::detail::Replay::Queue queue_of(const Call& call, int count) {
    return [call, count](Stream /*stream*/) -> Status {
        try {
            for (int i = 0; i < count; ++i) call();
        } catch (const Failure& failure) {
            return {StatusCode::runtime_error, "{}", wavetile::detail::kept(failure.what())};
        }
        return {};
    };
}

}  // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double milliseconds_of(const Call& call, Stream stream) {
    return checked(wavetile::detail::Replay::milliseconds_of(queue_of(call, 1), stream));
}

int calls_to_fill_replay(double milliseconds) {
    constexpr double replay_milliseconds = 2;
    return static_cast<int>(std::clamp(std::ceil(replay_milliseconds / milliseconds), 2.0, 100.0));
}

Replay::Replay(const Call& call, int calls, Stream stream)
    : graph_(checked(wavetile::detail::Replay::record(queue_of(call, calls), stream))),
      calls_(calls) {}

double Replay::milliseconds() const { return checked(graph_.milliseconds()) / calls_; }

void Replay::lead_in() const { check(graph_.launch()); }

std::vector<double> race(const std::vector<Replay>& replays, const RaceLength& length) {
    const Stopwatch watch;
    const auto run_rounds = [&](int least, double until_seconds) {
        std::vector<std::vector<double>> times(replays.size());
        for (int round = 0; round < least || watch.seconds() < until_seconds; ++round) {
            for (std::size_t turn = 0; turn < replays.size(); ++turn) {
                const std::size_t entrant = (round + turn) % replays.size();
                if (length.rest_seconds > 0) {
                    std::this_thread::sleep_for(std::chrono::duration<double>(length.rest_seconds));
                    replays[entrant].lead_in();
                }
                times[entrant].push_back(replays[entrant].milliseconds());
            }
        }
        return times;
    };
    run_rounds(length.warm_up_rounds, length.seconds / 5);
    std::vector<double> medians;
    for (const std::vector<double>& times : run_rounds(length.least_rounds, length.seconds)) {
        medians.push_back(median(times));
    }
    return medians;
}

}  // namespace wavetile::profiler
