// RDNA's matrix instruction (WMMA), in waves of 32 lanes. `matrix_instruction.hpp` explains the
// members.
#pragma once

#include "wavetile/arch/instruction_facts.hpp"
#include "wavetile/arch/register_block.hpp"
#include "wavetile/core/call_site.hpp"
#include "wavetile/core/vector.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/matrix_core.hpp"
#endif

namespace wavetile::detail::arch {

/// On RDNA 3 there is one group, and the two halves of the wave must give the same factors. On
/// RDNA 4 the halves share the depth.
template <Number InputType, int groups>
struct Wmma {
    using Input = InputType;
    using Sum = SumOf<Input>;
    static constexpr Multiply kind = Multiply::matrix_core;
    static constexpr int wave_size = 32;
    static constexpr int m = 16;
    static constexpr int n = 16;
    static constexpr int depth_groups = groups;
    static constexpr int depth_per_lane = 16 / groups;
    static constexpr int a_rows = 1;
    static constexpr int b_rows = 1;
    static constexpr int sums_per_lane = m * n / wave_size;

    using Factors = Vector<StorageOf<Input>, depth_per_lane>;
    using Sums = RegisterBlock<Sum, sums_per_lane>;
#if defined(WAVETILE_BACKEND_EMULATOR)
    using Model = emulator::WmmaLayout<groups == 1 ? 3 : 4, number_facts<Input>.bytes>;
#endif

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return wmma_depth_groups<Input>(target) == groups;
    }

    WAVETILE_HOST_DEVICE static constexpr int a_row(int lane, int /*i*/) { return lane % m; }
    WAVETILE_HOST_DEVICE static constexpr int b_row(int lane, int /*i*/) { return lane % n; }
    WAVETILE_HOST_DEVICE static constexpr int depth_group(int lane) { return lane / 16 % groups; }
    WAVETILE_HOST_DEVICE static constexpr int sum_row(int lane, int i) {
        return groups == 1 ? 2 * i + lane / 16 : i + 8 * (lane / 16);
    }
    WAVETILE_HOST_DEVICE static constexpr int sum_column(int lane, int /*i*/) { return lane % n; }

    WAVETILE_DEVICE static void run([[maybe_unused]] Sums& sums,
                                    [[maybe_unused]] const Array<Factors, 1>& a,
                                    [[maybe_unused]] const Array<Factors, 1>& b,
                                    [[maybe_unused]] CallSite caller = {}) {
#if defined(WAVETILE_BACKEND_EMULATOR)
        emulator::multiply<Model, Input>(&sums, &a, &b, caller);
#elif defined(__GFX11__) || defined(__GFX12__)
#if defined(__GFX11__)
#define WAVETILE_WMMA(types) __builtin_amdgcn_wmma_##types##_w32
#else
#define WAVETILE_WMMA(types) __builtin_amdgcn_wmma_##types##_w32_gfx12
#endif
        if constexpr (OneOf<Input, f16>) {
            using Halves = RegisterBlock<_Float16, depth_per_lane>;
            sums = WAVETILE_WMMA(f32_16x16x16_f16)(bit_cast<Halves>(a), bit_cast<Halves>(b), sums);
        } else if constexpr (OneOf<Input, bf16>) {
            using Shorts = RegisterBlock<short, depth_per_lane>;
            sums = WAVETILE_WMMA(f32_16x16x16_bf16)(bit_cast<Shorts>(a), bit_cast<Shorts>(b), sums);
        } else {
            using Ints = RegisterBlock<int, depth_per_lane / 4>;
            constexpr bool is_signed = true, saturates = false;
            sums = WAVETILE_WMMA(i32_16x16x16_iu8)(is_signed, bit_cast<Ints>(a), is_signed,
                                                   bit_cast<Ints>(b), sums, saturates);
        }
#undef WAVETILE_WMMA
#endif
    }
};

}  // namespace wavetile::detail::arch
