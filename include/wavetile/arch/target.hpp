// Which targets a build provides for, and which one the compiler is generating code for.
#pragma once

#include "wavetile/core/target.hpp"

namespace wavetile {

namespace detail {

using enum Target;

// The targets whose kernels the operations instantiate. A GPU compiler's host pass cannot see
// which targets it is building, so without `WAVETILE_TARGETS` it provides for all of its vendor's.
// Read it only while compiling: a program's files may differ in it, and the linker keeps one copy.
#if defined(WAVETILE_TARGETS)
inline constexpr Array built_targets{WAVETILE_TARGETS};
#elif defined(WAVETILE_BACKEND_HIP)
inline constexpr Array built_targets{gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1201};
#elif defined(WAVETILE_BACKEND_CUDA)
inline constexpr Array built_targets{sm_80, sm_90a};
#else
inline constexpr Array built_targets{gfx908};
#endif

}  // namespace detail

/// The target that this pass of the compiler generates code for, if it is one of ours.
#if defined(__gfx908__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx908
#elif defined(__gfx90a__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx90a
#elif defined(__gfx942__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx942
#elif defined(__gfx950__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx950
#elif defined(__gfx1100__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx1100
#elif defined(__gfx1201__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx1201
#elif defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define WAVETILE_PASS_TARGET ::wavetile::Target::sm_90a
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define WAVETILE_PASS_TARGET ::wavetile::Target::sm_80
#endif

/// In a `__global__` function of your own: the target that it is being compiled for. A host pass
/// emits no kernel's body, so there any built target will do.
#if defined(WAVETILE_PASS_TARGET)
inline constexpr Target compiled_target = WAVETILE_PASS_TARGET;
#else
inline constexpr Target compiled_target = detail::built_targets[0];
#endif

}  // namespace wavetile
