// A precondition of device code. Only the emulator checks it, so it costs a GPU nothing.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/core/call_site.hpp"

namespace wavetile::detail::arch {

/// If it does not hold, the launch ends with `cause` and the caller's line.
WAVETILE_DEVICE void expect([[maybe_unused]] bool holds, [[maybe_unused]] const char* cause,
                            [[maybe_unused]] CallSite caller) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    if (holds) return;
    emulator::running_lane->site = caller;
    emulator::machine().fault("%s", cause);
#endif
}

}  // namespace wavetile::detail::arch
