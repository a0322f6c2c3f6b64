// Which matrix instruction each target has for each type. It holds no intrinsic, so that host code
// can choose kernels that it will compile later.
#pragma once

#include "wavetile/arch/multiply.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"
#include "wavetile/core/target.hpp"

namespace wavetile::detail::arch {

/// The depth of the target's deepest MFMA for this input type, or 0 if it has none. The result is
/// 32x32, except f64's, which is 16x16.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr int mfma_depth(Target target) {
    using enum Target;
    if (target > gfx950) return 0;
    if (OneOf<Input, f32>) return 2;
    if (OneOf<Input, f16>) return target == gfx950 ? 16 : 8;
    if (OneOf<Input, bf16>) return target == gfx950 ? 16 : target == gfx908 ? 4 : 8;
    if (OneOf<Input, f64>) return target == gfx908 ? 0 : 4;
    if (OneOf<Input, i8>) return target == gfx950 ? 32 : target == gfx942 ? 16 : 8;
    if (OneOf<Input, tf32>) return target == gfx942 ? 4 : 0;
    if (OneOf<Input, e4m3_fnuz, e5m2_fnuz>) return target == gfx942 ? 16 : 0;
    if (OneOf<Input, e4m3, e5m2>) return target == gfx950 ? 64 : 0;
    return 0;
}

/// For how many cycles it keeps a SIMD's matrix core busy.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr int mfma_cycles(Target target) {
    if (OneOf<Input, f64>) return target == Target::gfx950 ? 64 : 32;
    return target < Target::gfx942 || OneOf<Input, f32, e4m3, e5m2> ? 64 : 32;
}

/// Among how many groups of lanes the target's WMMA shares its depth, or 0 if it has none for this
/// input type. On RDNA 3 every lane holds all of it.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr int wmma_depth_groups(Target target) {
    if (!OneOf<Input, f16, bf16, i8>) return 0;
    return target == Target::gfx1100 ? 1 : target == Target::gfx1201 ? 2 : 0;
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

/// An instruction's shape as a value. `matrix_instruction.hpp` explains the members.
struct InstructionFacts {
    /// "mfma", "wmma", "mma" or "fma".
    const char* name;
    int m;
    int n;
    int depth;
    int depth_groups;
    int a_rows = 1;
    int b_rows = 1;
    bool is_fma = false;
    /// For how long it keeps one SIMD busy, on AMD.
    int cycles = 0;

    constexpr bool has_shape_of(const InstructionFacts& other) const {
        return m == other.m && n == other.n && depth == other.depth &&
               depth_groups == other.depth_groups && a_rows == other.a_rows &&
               b_rows == other.b_rows;
    }
};

/// Of `InstructionFor<target, Input, multiply>`.
template <Number Input>
WAVETILE_HOST_DEVICE constexpr InstructionFacts instruction_facts(Target target,
                                                                  Multiply multiply) {
    constexpr int bytes = number_facts<Input>.bytes;
    if (multiply == Multiply::matrix_core) {
        if (const int depth = mfma_depth<Input>(target); depth > 0) {
            const int side = bytes == 8 ? 16 : 32;
            return {.name = "mfma",
                    .m = side,
                    .n = side,
                    .depth = depth,
                    .depth_groups = 64 / side,
                    .cycles = mfma_cycles<Input>(target)};
        }
        if (const int groups = wmma_depth_groups<Input>(target); groups > 0) {
            return {.name = "wmma",
                    .m = 16,
                    .n = 16,
                    .depth = 16,
                    .depth_groups = groups,
                    .cycles = groups == 1 ? 32 : 8 * bytes};
        }
        if (has_mma_sync<Input>(target)) {
            const int m = bytes == 8 ? 8 : 16;
            return {.name = "mma",
                    .m = m,
                    .n = 8,
                    .depth = 32 / bytes,
                    .depth_groups = 4,
                    .a_rows = m / 8};
        }
    }
    if constexpr (OneOf<Input, tf32>) {
        return instruction_facts<f32>(target, multiply);
    } else {
        return {.name = "fma",
                .m = facts_of(target).wave_size / 2,
                .n = 32,
                .depth = max(4 / bytes, 1),
                .depth_groups = 1,
                .a_rows = 4,
                .b_rows = 4,
                .is_fma = true,
                .cycles = 16 * max(4 / bytes, 1) * (facts_of(target).wave_size == 64 ? 4 : 1)};
    }
}

}  // namespace wavetile::detail::arch
