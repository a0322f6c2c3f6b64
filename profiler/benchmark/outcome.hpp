// What the benchmark finds out about one problem.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "benchmark/our_side.hpp"

namespace wavetile::profiler {

/// Whatever is worked out from it is not measured either.
inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

/// Seconds on the host's clock.
struct WallTime {
    double compile = 0;
    double data = 0;
    double tune = 0;
    double verify = 0;
    double peer_search = 0;
    double race = 0;
};

struct Outcome {
    double milliseconds = not_measured;
    double untuned_milliseconds = not_measured;
    double peer_milliseconds = not_measured;
    double floor_milliseconds = not_measured;
    double teraflops = not_measured;
    double host_microseconds = not_measured;
    double peer_host_microseconds = not_measured;
    /// For launching a kernel that does nothing, in turn with those two.
    double empty_host_microseconds = not_measured;
    double launches = not_measured;
    std::string solution;
    std::string chosen_by;
    std::string untuned_solution;
    std::string peer_choice;
    /// What went wrong on each side, if anything did.
    std::string error;
    std::string peer_error;
    std::vector<TrialRecord> trials;

    /// Above 1 if we are faster.
    double ratio() const { return peer_milliseconds / milliseconds; }
    /// 1 if tuning gains nothing, and less if it does.
    double untuned_ratio() const { return milliseconds / untuned_milliseconds; }
};

}  // namespace wavetile::profiler
