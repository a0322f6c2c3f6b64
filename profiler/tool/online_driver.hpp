// The online driver's kernels, behind the same seam as the offline drivers'.
#pragma once

#include <vector>

#include "drivers/drivers.hpp"

namespace wavetile::profiler {

/// One for each `--type`.
std::vector<Planner<ConvProblem<2>>> online_forward_planners();

}  // namespace wavetile::profiler
