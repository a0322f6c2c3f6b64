// Host references, comparison and test data. Needs no GPU compiler.
//
//     const auto operation = reference::convolution(problem, ConvDirection::forward, Nhwc::order);
//     const auto verdict = reference::verify(operation, reference::inputs<f16>(x, w), y);
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/reference/convolution.hpp"
#include "wavetile/reference/fill.hpp"
#include "wavetile/reference/gemm.hpp"
#include "wavetile/reference/verify.hpp"
// IWYU pragma: end_exports
