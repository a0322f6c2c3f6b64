// The C++ that compiles a solution into a user's program.
#pragma once

#include <string>

#include "wavetile/tune/solutions.hpp"
#include "workload/workload.hpp"

namespace wavetile::profiler {

/// One line: the operation's type with its `Tiling`, and the `PlanOptions` for its split.
std::string instantiation_of(const Workload& workload, const Solution& solution);

}  // namespace wavetile::profiler
