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
    /// 32-bit registers for all the lanes on one compute unit.
    int registers_per_unit;
    /// Of the best-known product. The emulator presents this many.
    int compute_units;
};

WAVETILE_HOST_DEVICE constexpr TargetFacts facts_of(Target target) {
    switch (target) {
        case Target::gfx908: return {"gfx908", Vendor::amd, 64, 65536, 131072, 120};
        case Target::gfx90a: return {"gfx90a", Vendor::amd, 64, 65536, 131072, 110};
        case Target::gfx942: return {"gfx942", Vendor::amd, 64, 65536, 131072, 304};
        case Target::sm_80: return {"sm_80", Vendor::nvidia, 32, 101376, 65536, 108};
        case Target::sm_90a: return {"sm_90a", Vendor::nvidia, 32, 232448, 65536, 132};
    }
    return {};
}

}  // namespace wavetile
