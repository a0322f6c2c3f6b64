// Convolutions, with what a caller needs to run them.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/op/conv_transpose.hpp"
#include "wavetile/op/convolution.hpp"
#include "wavetile/runtime/buffer.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"
// IWYU pragma: end_exports
