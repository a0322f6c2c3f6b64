// The operations of `layers.hpp`, with kernels that are compiled while the program runs. A file
// that uses them so needs no GPU compiler.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/op/layer/layer_operations.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"
#include "wavetile/tune/online_elementwise.hpp"
#include "wavetile/tune/online_layer_kernels.hpp"
// IWYU pragma: end_exports
