// The epilogues that the library ships, and `Chain`.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/kernel/activations.hpp"
#include "wavetile/kernel/chain.hpp"
#include "wavetile/kernel/stock_epilogues.hpp"
// IWYU pragma: end_exports
