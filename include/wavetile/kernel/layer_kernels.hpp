// Every layer kernel and the library's functions for them.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/kernel/activations.hpp"
#include "wavetile/kernel/batch_norm_passes.hpp"
#include "wavetile/kernel/chain.hpp"
#include "wavetile/kernel/dropout_mask.hpp"
#include "wavetile/kernel/elementwise.hpp"
#include "wavetile/kernel/group_kernel.hpp"
#include "wavetile/kernel/layer_norm_passes.hpp"
#include "wavetile/kernel/line_window_kernel.hpp"
#include "wavetile/kernel/planar_window_kernel.hpp"
#include "wavetile/kernel/reduce_pass.hpp"
#include "wavetile/kernel/resident_kernel.hpp"
#include "wavetile/kernel/row_gradient.hpp"
#include "wavetile/kernel/small_window_kernel.hpp"
#include "wavetile/kernel/softmax_passes.hpp"
#include "wavetile/kernel/transpose.hpp"
#include "wavetile/kernel/window_functions.hpp"
#include "wavetile/kernel/window_kernel.hpp"
// IWYU pragma: end_exports
