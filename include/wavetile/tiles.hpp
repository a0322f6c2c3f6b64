// The primitives from which to write a kernel of your own, and the means to launch it.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/device_code.hpp"
#include "wavetile/runtime.hpp"
#include "wavetile/runtime/launch.hpp"
// IWYU pragma: end_exports
