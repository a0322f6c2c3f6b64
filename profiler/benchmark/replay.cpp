// Adapts the library's graph replays to the benchmark, and races them.
#include "benchmark/replay.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "wavetile/runtime/kept_text.hpp"

namespace wavetile::profiler {

namespace {

constexpr int calls_per_replay = 10;

/// The library's replays take a status where the benchmark throws.
wavetile::detail::Replay::Queue queue_of(const Call& call, int count) {
    return [&call, count](Stream /*stream*/) -> Status {
        try {
            for (int i = 0; i < count; ++i) call();
        } catch (const Failure& failure) {
            return {StatusCode::runtime_error, "{}", wavetile::detail::kept(failure.what())};
        }
        return {};
    };
}

wavetile::detail::Replay recorded(const Call& call, Stream stream) {
    // A first call may load or compile kernels, which a capture does not allow.
    call();
    check(synchronize(stream));
    return checked(wavetile::detail::Replay::record(queue_of(call, calls_per_replay), stream));
}

}  // namespace

double milliseconds_of(const Call& call, Stream stream) {
    return checked(wavetile::detail::Replay::milliseconds_of(queue_of(call, 1), stream));
}

Replay::Replay(const Call& call, Stream stream) : graph_(recorded(call, stream)) {}

double Replay::milliseconds() const { return checked(graph_.milliseconds()) / calls_per_replay; }

Race::Race(std::vector<Replay> replays) : replays_(std::move(replays)), times_(replays_.size()) {}

void Race::run_round() {
    const std::size_t round = times_.front().size();
    for (std::size_t turn = 0; turn < replays_.size(); ++turn) {
        const std::size_t entrant = (round + turn) % replays_.size();
        times_[entrant].push_back(replays_[entrant].milliseconds());
    }
}

void Race::warm_up(int rounds) {
    for (int round = 0; round < rounds; ++round) run_round();
    for (std::vector<double>& times : times_) times.clear();
}

double Race::median_milliseconds(std::size_t entrant) const {
    std::vector<double> times = times_[entrant];
    std::ranges::sort(times);
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace wavetile::profiler
