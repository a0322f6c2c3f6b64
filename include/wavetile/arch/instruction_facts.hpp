// Which matrix instruction each target has for each type. It holds no intrinsic, so that host code
// can choose kernels that it will compile later.
#pragma once

#include "wavetile/arch/multiply.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"
#include "wavetile/core/target.hpp"

namespace wavetile::arch {

/// The depth of the target's deepest MFMA for this input type, or 0 if it has none. The result is
/// 32x32, except f64's, which is 16x16.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr int mfma_depth(Target target) {
    if (facts_of(target).vendor != Vendor::amd) return 0;
    const bool is_gfx908 = target == Target::gfx908;
    const bool is_gfx942 = target == Target::gfx942;
    if (OneOf<Input, f32>) return 2;
    if (OneOf<Input, f16>) return 8;
    if (OneOf<Input, bf16>) return is_gfx908 ? 4 : 8;
    if (OneOf<Input, f64>) return is_gfx908 ? 0 : 4;
    if (OneOf<Input, i8>) return is_gfx942 ? 16 : 8;
    if (OneOf<Input, tf32>) return is_gfx942 ? 4 : 0;
    if (OneOf<Input, e4m3_fnuz, e5m2_fnuz>) return is_gfx942 ? 16 : 0;
    return 0;
}

template <Number Input>
WAVETILE_HOST_DEVICE constexpr bool has_mma_sync(Target target) {
    if (OneOf<Input, e4m3, e5m2>) return target == Target::sm_90a;
    return OneOf<Input, f16, bf16, tf32, f64, i8> && facts_of(target).vendor == Vendor::nvidia;
}

template <Number Input>
WAVETILE_HOST_DEVICE constexpr bool has_wgmma(Target target) {
    return target == Target::sm_90a && OneOf<Input, f16, bf16, tf32, i8, e4m3, e5m2>;
}

struct InstructionFacts {
    /// "mfma", "mma" or "fma".
    const char* name;
    int m;
    int depth;
    bool is_fma = false;
};

/// Of `InstructionFor<target, Input, multiply>`.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr InstructionFacts instruction_facts(Target target,
                                                                  Multiply multiply) {
    constexpr int bytes = number_facts<Input>.bytes;
    if (multiply == Multiply::matrix_core) {
        if (const int depth = mfma_depth<Input>(target); depth > 0) {
            return {.name = "mfma", .m = bytes == 8 ? 16 : 32, .depth = depth};
        }
        if (has_mma_sync<Input>(target)) {
            return {.name = "mma", .m = bytes == 8 ? 8 : 16, .depth = 32 / bytes};
        }
    }
    if constexpr (OneOf<Input, tf32>) {
        return instruction_facts<f32>(target, multiply);
    } else {
        return {.name = "fma",
                .m = facts_of(target).wave_size / 2,
                .depth = max(4 / bytes, 1),
                .is_fma = true};
    }
}

}  // namespace wavetile::arch
