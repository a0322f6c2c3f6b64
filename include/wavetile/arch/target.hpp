// The chips that wavetile has kernels for, and the facts about each.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile {

/// `sm_80` stands for every NVIDIA GPU from Ampere on, without Hopper's own instructions.
enum class Target { gfx908, gfx90a, gfx942, sm_80, sm_90a };

inline constexpr Array<Target, 5> all_targets{Target::gfx908, Target::gfx90a, Target::gfx942,
                                              Target::sm_80, Target::sm_90a};

enum class Vendor { amd, nvidia };

struct TargetFacts {
    const char* name;
    Vendor vendor;
    int wave_size;
    /// The most LDS (shared memory) that one block can have.
    int lds_bytes;
    /// Of the best-known product. The emulator presents this many.
    int compute_units;
};

WAVETILE_HOST_DEVICE constexpr TargetFacts facts_of(Target target) {
    switch (target) {
        case Target::gfx908: return {"gfx908", Vendor::amd, 64, 65536, 120};
        case Target::gfx90a: return {"gfx90a", Vendor::amd, 64, 65536, 110};
        case Target::gfx942: return {"gfx942", Vendor::amd, 64, 65536, 304};
        case Target::sm_80: return {"sm_80", Vendor::nvidia, 32, 101376, 108};
        case Target::sm_90a: return {"sm_90a", Vendor::nvidia, 32, 232448, 132};
    }
    return {};
}

namespace detail {

using enum Target;

// The targets whose kernels the operations instantiate. A GPU compiler's host pass cannot see
// which targets it is building, so without `WAVETILE_TARGETS` it provides for all of its vendor's.
#if defined(WAVETILE_TARGETS)
inline constexpr Array built_targets{WAVETILE_TARGETS};
#elif defined(WAVETILE_BACKEND_HIP)
inline constexpr Array built_targets{gfx908, gfx90a, gfx942};
#elif defined(WAVETILE_BACKEND_CUDA)
inline constexpr Array built_targets{sm_80, sm_90a};
#else
inline constexpr Array built_targets{gfx908};
#endif

/// The target that this pass of the compiler generates code for, if it is one of ours.
#if defined(__gfx908__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx908
#elif defined(__gfx90a__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx90a
#elif defined(__gfx942__)
#define WAVETILE_PASS_TARGET ::wavetile::Target::gfx942
#elif defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define WAVETILE_PASS_TARGET ::wavetile::Target::sm_90a
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define WAVETILE_PASS_TARGET ::wavetile::Target::sm_80
#endif

}  // namespace detail

}  // namespace wavetile
