// The operations between a network's convolutions: elementwise work, copies, reductions,
// activations, pooling, softmax, the norms and dropout.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/op/layer/built_in_layers.hpp"
#include "wavetile/op/layer/layer_operations.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"
// IWYU pragma: end_exports
