// Every layer operation, but no kernel. An ordinary C++ compiler can read this file.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/op/batch_norm.hpp"
#include "wavetile/op/dropout.hpp"
#include "wavetile/op/elementwise.hpp"
#include "wavetile/op/layer_norm.hpp"
#include "wavetile/op/lrn.hpp"
#include "wavetile/op/pooling.hpp"
#include "wavetile/op/reduce.hpp"
#include "wavetile/op/softmax.hpp"
// IWYU pragma: end_exports
