// A kernel as the emulator is given it, in place of a GPU's code object.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile::detail::emulator {

struct EmulatedKernel {
    void (*body)(const void* arguments, Byte* lds);
    int argument_bytes;
    /// The compiler's spelling of a function, which ends with `Kernel = ` and the kernel's type in
    /// square brackets. A capture compiles that type again, for the real chip.
    const char* (*signature)();
};

template <class Kernel>
const char* signature_with() {
    return __PRETTY_FUNCTION__;
}

}  // namespace wavetile::detail::emulator
