// Every layer operation, but no kernel. An ordinary C++ compiler can read this file.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/op/layer/activation.hpp"
#include "wavetile/op/layer/batch_norm.hpp"
#include "wavetile/op/layer/copy.hpp"
#include "wavetile/op/layer/dropout.hpp"
#include "wavetile/op/layer/elementwise.hpp"
#include "wavetile/op/layer/layer_norm.hpp"
#include "wavetile/op/layer/lrn.hpp"
#include "wavetile/op/layer/pooling.hpp"
#include "wavetile/op/layer/reduce.hpp"
#include "wavetile/op/layer/softmax.hpp"
// IWYU pragma: end_exports
