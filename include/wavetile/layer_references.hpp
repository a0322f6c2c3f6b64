// Host references for the operations of `layers.hpp`. Needs no GPU compiler.
//
//     const auto y = reference::softmax_forward(problem, reference::elements(x));
//     const auto verdict = reference::verify(y, reference::elements(result));
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/reference/activation.hpp"
#include "wavetile/reference/elementwise.hpp"
#include "wavetile/reference/fill.hpp"
#include "wavetile/reference/lrn.hpp"
#include "wavetile/reference/normalisation.hpp"
#include "wavetile/reference/pooling.hpp"
#include "wavetile/reference/reduce.hpp"
#include "wavetile/reference/softmax.hpp"
// IWYU pragma: end_exports
