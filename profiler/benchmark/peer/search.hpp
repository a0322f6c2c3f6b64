// The search for the fastest of a library's candidates.
#pragma once

#include <string>
#include <vector>

#include "benchmark/peer/library.hpp"

namespace wavetile::profiler {

struct SearchResult {
    std::string name;
    Call call;
    std::size_t candidates_run;
};

/// Heuristics list many candidates that do not work, so those pass in silence. If none works, it
/// throws a `Failure` with the first one's reason.
SearchResult fastest_candidate(const std::vector<Candidate>& candidates, int threads,
                               Stream stream);

}  // namespace wavetile::profiler
