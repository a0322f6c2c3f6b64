// The lines that close a set.
#pragma once

#include <string>
#include <vector>

#include "benchmark/outcome.hpp"
#include "benchmark/stopwatch.hpp"

namespace wavetile::profiler {

struct TitledOutcome {
    std::string title;
    Outcome outcome;
};

struct SetRecord {
    std::string name;
    std::vector<TitledOutcome> outcomes{};
    WallTime wall{};
    Stopwatch since_start{};
};

/// A figure covers the problems that have it, and is left out if none has.
std::string summary_of(const SetRecord& set);

}  // namespace wavetile::profiler
