// Solutions, tuning, and operations that are compiled while the program runs. Once any file of a
// program includes this, all of its plans use stored results. It needs nlohmann/json.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/runtime/device.hpp"
#include "wavetile/tune/online_grouped_gemm.hpp"
#include "wavetile/tune/online_operation.hpp"
#include "wavetile/tune/typed_operations.hpp"
// IWYU pragma: end_exports
