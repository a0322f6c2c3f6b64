// The source line of a call, for the emulator's reports. On a GPU it is empty, and costs nothing.
#pragma once

#include "wavetile/core/config.hpp"

namespace wavetile {

/// A function that ends its parameters with `CallSite caller = {}` learns where it was called. If
/// it passes that on to the wrappers in `arch/`, reports name its caller's line and not its own.
struct CallSite {
#if defined(WAVETILE_BACKEND_EMULATOR)
    // NOLINTNEXTLINE(google-explicit-constructor): `{}` could not call an explicit one.
    constexpr CallSite(const char* file_name = __builtin_FILE(), int number = __builtin_LINE())
        : file(file_name), line(number) {}

    const char* file;
    int line;
#endif
};

}  // namespace wavetile
