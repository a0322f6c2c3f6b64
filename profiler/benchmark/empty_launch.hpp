// What any launch costs the host, by which a slow host can be told from a slow call.
#pragma once

#include "wavetile/runtime/stream.hpp"

namespace wavetile::profiler {

/// Queues one block of a kernel that does nothing.
Status launch_empty_kernel(Stream stream);

}  // namespace wavetile::profiler
