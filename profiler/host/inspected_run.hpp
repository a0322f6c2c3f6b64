// What `--check` and `--stats` do, in every program that has them.
#pragma once

#include <functional>
#include <string>

#include "wavetile/runtime/status.hpp"

namespace wavetile::profiler {

struct InspectionFlags {
    bool checks = false;
    bool counts = false;

    bool any() const { return checks || counts; }
};

inline constexpr const char* check_help =
    "Emulator only: look for accesses out of bounds, unwritten LDS, races,\n"
    "divergent barriers, missing waits and deadlocks, in a run of its own";
inline constexpr const char* stats_help =
    "Emulator only: count matrix instructions, bytes, coalescing and\n"
    "LDS bank conflicts, in a run of its own";

/// Calls `run`, and prints what the flags ask for under the name `subject`. Throws a `Failure` with
/// the first fault.
void inspect_run(const InspectionFlags& flags, const std::string& subject,
                 const std::function<Status()>& run);

}  // namespace wavetile::profiler
