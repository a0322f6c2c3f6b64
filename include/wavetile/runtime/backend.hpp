// The calls that the rest of `runtime/` makes, implemented once for each backend.
#pragma once

#include "wavetile/core/config.hpp"

// IWYU pragma: begin_exports
#if defined(WAVETILE_BACKEND_HIP)
#include "wavetile/runtime/backend_hip.hpp"
#elif defined(WAVETILE_BACKEND_CUDA)
#include "wavetile/runtime/backend_cuda.hpp"
#else
#include "wavetile/runtime/backend_emulator.hpp"
#endif
// IWYU pragma: end_exports
