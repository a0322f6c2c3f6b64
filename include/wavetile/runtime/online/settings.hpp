// What CMake tells the online compiler, and what stands in for that in a build without CMake.
#pragma once

#if __has_include("wavetile/runtime/online/build_settings.hpp")
#include "wavetile/runtime/online/build_settings.hpp"
#endif

/// `HIP_ONLINE_COMPILER_FLAGS`, as string literals with commas between.
#if !defined(WAVETILE_ONLINE_FLAGS)
#define WAVETILE_ONLINE_FLAGS
#endif

/// The directory of the HIP or CUDA libraries that the program was linked with.
#if !defined(WAVETILE_BUILD_LIBRARIES)
#define WAVETILE_BUILD_LIBRARIES ""
#endif

/// The compiler that built an emulator program.
#if !defined(WAVETILE_BUILD_COMPILER)
#define WAVETILE_BUILD_COMPILER ""
#endif
