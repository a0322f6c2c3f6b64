// Timing by graph replays, which leaves the host's share of a launch out.
#pragma once

#include <functional>
#include <vector>

#include "wavetile/runtime/replay.hpp"

namespace wavetile::profiler {

/// Puts work on a stream that it knows, or throws a `Failure`.
using Call = std::function<void()>;

double median(std::vector<double> values);

/// The time on the device of one call, with any wait for the host.
double milliseconds_of(const Call& call, Stream stream);

/// How many calls of this length make the cost of starting a replay negligible.
int calls_to_fill_replay(double milliseconds);

/// Several calls in a row, captured as a graph. What the call refers to must outlive it. The call
/// must have run before, since a first one may load kernels, which a capture does not allow.
class Replay {
public:
    Replay(const Call& call, int calls, Stream stream);

    /// Replays the graph once, and gives the time of one call.
    double milliseconds() const;
    /// Queues a replay that is not timed.
    void lead_in() const;

private:
    wavetile::detail::Replay graph_;
    int calls_;
};

struct RaceLength {
    /// Rounds that do not count, and bring the chip to its working temperature and clock.
    int warm_up_rounds = 1;
    int least_rounds = 5;
    /// Further rounds fill this time, of which the first fifth is for warming up.
    double seconds = 0;
    /// Idle time before each turn, which keeps a GPU below its power limit. An untimed replay
    /// follows it, since a host that has slept is tens of microseconds late with its next launch.
    double rest_seconds = 0;
};

/// Gives each replay's median time. A GPU at its power limit changes its clock from one moment to
/// the next, so the replays take short turns, and who goes first changes with every round.
std::vector<double> race(const std::vector<Replay>& replays, const RaceLength& length);

}  // namespace wavetile::profiler
