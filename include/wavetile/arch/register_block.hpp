// Consecutive registers, as AMD's matrix instructions take them.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::detail::arch {

#if defined(WAVETILE_BACKEND_HIP) && defined(__HIP__)
/// As an array, sums would be copied in and out of the accumulation registers at each step.
template <class T, int count>
using RegisterBlock = T __attribute__((ext_vector_type(count)));
#else
template <class T, int count>
using RegisterBlock = Array<T, count>;
#endif

}  // namespace wavetile::detail::arch
