// Hiding how a value was worked out.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile::arch {

/// The same number. Given an address that is a step on from another, nvcc would otherwise regroup
/// the sums and work each out afresh, in several times the instructions.
WAVETILE_DEVICE Long settled(Long value) {
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(value));
#endif
    return value;
}

}  // namespace wavetile::arch
