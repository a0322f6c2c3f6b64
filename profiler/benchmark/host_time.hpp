// What a call costs the host.
#pragma once

#include <algorithm>
#include <vector>

#include "benchmark/replay.hpp"
#include "benchmark/stopwatch.hpp"
#include "host/failure.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile::profiler {

/// For each of `calls`, the median of the host's times for making it once, uncaptured. They take
/// turns for at least `seconds`, since a shared host can be slow for milliseconds on end.
inline std::vector<double> host_microseconds_of(const std::vector<Call>& calls, double seconds,
                                                const Device& device, Stream stream) {
    constexpr int least_rounds = 5;
    // A turn must not fill the launch queue, or the host would wait for the device. Its first call
    // follows a wait, and is several times slower than the rest, even for an empty kernel.
    const int calls_per_turn = device.is_emulated ? 1 : 16;
    std::vector<std::vector<double>> times(calls.size());
    const Stopwatch since_start;
    for (int round = 0; round < least_rounds || since_start.seconds() < seconds; ++round) {
        for (std::size_t entrant = 0; entrant < calls.size(); ++entrant) {
            for (int i = 0; i < calls_per_turn; ++i) {
                const Stopwatch watch;
                calls[entrant]();
                times[entrant].push_back(watch.seconds() * 1e6);
            }
            check(synchronize(stream));
        }
    }
    std::vector<double> medians(calls.size());
    std::ranges::transform(times, medians.begin(), median);
    return medians;
}

}  // namespace wavetile::profiler
