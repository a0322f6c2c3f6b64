// The rows of PyTorch's TunableOp files, tuned or untuned.
#pragma once

#include <optional>

#include "workload/cells.hpp"
#include "workload/workload.hpp"

namespace wavetile::profiler {

/// Empty if the row names no TunableOp operation. Throws a `Failure` if it names one and is bad.
std::optional<GemmWorkload> parse_tunable_op(const Row& row);

}  // namespace wavetile::profiler
