// Timing by CUDA graph replays, which leaves the host's share of a launch out.
#pragma once

#include <functional>
#include <vector>

#include "wavetile/runtime/replay.hpp"

namespace wavetile::profiler {

/// Puts work on a stream that it knows, or throws a `Failure`.
using Call = std::function<void()>;

/// The time on the device of one call.
double milliseconds_of(const Call& call, Stream stream);

/// Several calls in a row, captured as a graph. What the call refers to must outlive it.
class Replay {
public:
    Replay(const Call& call, Stream stream);

    /// Replays the graph once, and gives the time of one call.
    double milliseconds() const;

private:
    wavetile::detail::Replay graph_;
};

/// Times replays in turn. A GPU at its power limit changes its clock from one moment to the next,
/// so turns are short, and who goes first changes with every round.
class Race {
public:
    explicit Race(std::vector<Replay> replays);

    void run_round();
    /// Runs rounds that do not count, to bring the chip to its working temperature and clock.
    void warm_up(int rounds);

    double latest_milliseconds(std::size_t entrant) const { return times_[entrant].back(); }
    double median_milliseconds(std::size_t entrant) const;

private:
    std::vector<Replay> replays_;
    std::vector<std::vector<double>> times_;
};

}  // namespace wavetile::profiler
