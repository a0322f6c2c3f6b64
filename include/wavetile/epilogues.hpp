// The epilogues that the library ships, and `Chain`.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/kernel/epilogue/activations.hpp"
#include "wavetile/kernel/epilogue/chain.hpp"
#include "wavetile/kernel/epilogue/stock_epilogues.hpp"
// IWYU pragma: end_exports
