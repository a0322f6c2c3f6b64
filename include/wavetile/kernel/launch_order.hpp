// How a kernel with `starts_early` keeps the stream's order.
#pragma once

#include "wavetile/arch/early_start.hpp"
#include "wavetile/arch/thread.hpp"

namespace wavetile::detail {

/// All lanes call it before they touch global memory.
///
/// A kernel that `joins_sibling` neither reads nor writes what the launch before it writes, so the
/// two run side by side. That one has already waited for all earlier work.
WAVETILE_DEVICE void begin_in_order(bool joins_sibling = false) {
    if (joins_sibling) {
        arch::see_finished_stores();
    } else {
        arch::wait_for_earlier_launch();
    }
    arch::let_next_launch_start();
}

/// Later work waits only for this kernel, which therefore must not end before its sibling.
WAVETILE_DEVICE void end_in_order(bool joins_sibling) {
    if (joins_sibling && arch::block_index() == 0) arch::wait_for_earlier_launch();
}

}  // namespace wavetile::detail
