// Every layer kernel and the library's functions for them.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/kernel/epilogue/activations.hpp"
#include "wavetile/kernel/epilogue/chain.hpp"
#include "wavetile/kernel/layer/batch_norm_passes.hpp"
#include "wavetile/kernel/layer/dropout_mask.hpp"
#include "wavetile/kernel/layer/elementwise.hpp"
#include "wavetile/kernel/layer/group_kernel.hpp"
#include "wavetile/kernel/layer/layer_norm_passes.hpp"
#include "wavetile/kernel/layer/line_window_kernel.hpp"
#include "wavetile/kernel/layer/planar_window_kernel.hpp"
#include "wavetile/kernel/layer/reduce_pass.hpp"
#include "wavetile/kernel/layer/resident_kernel.hpp"
#include "wavetile/kernel/layer/row_gradient.hpp"
#include "wavetile/kernel/layer/small_window_kernel.hpp"
#include "wavetile/kernel/layer/softmax_passes.hpp"
#include "wavetile/kernel/layer/transpose.hpp"
#include "wavetile/kernel/layer/window_functions.hpp"
#include "wavetile/kernel/layer/window_kernel.hpp"
// IWYU pragma: end_exports
