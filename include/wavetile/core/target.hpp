// The chips that wavetile has kernels for, and the facts about each.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile {

/// The first four are CDNA 1 to 4, and the next two RDNA 3 and 4. `sm_80` stands for every NVIDIA
/// GPU from Ampere on, without Hopper's own instructions.
enum class Target { gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1201, sm_80, sm_90a };

inline constexpr Array all_targets{Target::gfx908, Target::gfx90a,  Target::gfx942,
                                   Target::gfx950, Target::gfx1100, Target::gfx1201,
                                   Target::sm_80,  Target::sm_90a};

enum class Vendor { amd, nvidia };

/// A compute unit is what HIP and CUDA count as one: on RDNA, a workgroup processor.
struct TargetFacts {
    const char* name;
    Vendor vendor;
    int wave_size;
    /// The most LDS (shared memory) that one block can have.
    int lds_bytes;
    /// What all the blocks on a compute unit share.
    int lds_bytes_per_unit;
    /// 32-bit registers for all the lanes on one compute unit, and the most for one lane.
    int registers_per_unit;
    int registers_per_lane;
    /// Of the best-known product. The emulator presents this many.
    int compute_units;
    /// Of a chip whose dies (XCDs) each have their own L2 cache. Otherwise 0.
    int units_per_die;
};

WAVETILE_HOST_DEVICE constexpr TargetFacts facts_of(Target target) {
    constexpr Vendor amd = Vendor::amd, nvidia = Vendor::nvidia;
    constexpr int k = 1024;
    // clang-format off
    switch (target) {
        //                                            wave  LDS               registers     units
        case Target::gfx908:  return {"gfx908",  amd,    64,  64 * k,  64 * k, 128 * k, 512, 120,  0};
        case Target::gfx90a:  return {"gfx90a",  amd,    64,  64 * k,  64 * k, 128 * k, 512, 110,  0};
        case Target::gfx942:  return {"gfx942",  amd,    64,  64 * k,  64 * k, 128 * k, 512, 304, 38};
        case Target::gfx950:  return {"gfx950",  amd,    64, 160 * k, 160 * k, 128 * k, 512, 256, 32};
        case Target::gfx1100: return {"gfx1100", amd,    32,  64 * k, 128 * k, 192 * k, 256,  48,  0};
        case Target::gfx1201: return {"gfx1201", amd,    32,  64 * k, 128 * k, 192 * k, 256,  32,  0};
        case Target::sm_80:   return {"sm_80",   nvidia, 32,  99 * k, 100 * k,  64 * k, 255, 108,  0};
        case Target::sm_90a:  return {"sm_90a",  nvidia, 32, 227 * k, 228 * k,  64 * k, 255, 132,  0};
    }
    // clang-format on
    return {};
}

}  // namespace wavetile
