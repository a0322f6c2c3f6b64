// Operation graphs. This header is C++17 and holds no kernel: link with `wavetile::graph`.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/graph/device_memory.hpp"
#include "wavetile/graph/elements.hpp"
#include "wavetile/graph/graph.hpp"
#include "wavetile/graph/log.hpp"
#include "wavetile/graph/strides.hpp"
// IWYU pragma: end_exports
