// `wavetile::arch` has what users' kernels may call, and `wavetile::detail::arch` all the other
// instructions. Within `detail`, `arch::` finds both.
#pragma once

namespace wavetile::arch {}

namespace wavetile::detail::arch {
using namespace wavetile::arch;  // NOLINT(google-build-using-namespace)
}  // namespace wavetile::detail::arch
