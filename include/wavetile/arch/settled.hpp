// Hiding how a value was worked out.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile::arch {

/// The same number. Given addresses that are each a step on from the last, nvcc would otherwise
/// work each out afresh in several times the instructions, and clang would keep every multiple of
/// the step in scalar registers.
WAVETILE_DEVICE Long settled(Long value) {
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(value));
#elif defined(__HIP_DEVICE_COMPILE__)
    asm("" : "+v"(value));
#endif
    return value;
}

}  // namespace wavetile::arch
