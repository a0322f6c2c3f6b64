// AMD's matrix instructions (MFMA, or XDLOPS). `matrix_instruction.hpp` explains the members.
#pragma once

#include "wavetile/arch/instruction_facts.hpp"
#include "wavetile/arch/register_block.hpp"
#include "wavetile/core/call_site.hpp"
#include "wavetile/core/vector.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/matrix_core.hpp"
#endif

namespace wavetile::detail::arch {

template <Number InputType, int k>
struct Mfma {
    using Input = InputType;
    using Sum = SumOf<Input>;
    static constexpr Multiply kind = Multiply::matrix_core;
    static constexpr int wave_size = 64;
    static constexpr int m = OneOf<Input, f64> ? 16 : 32;
    static constexpr int n = m;
    static constexpr int depth_groups = wave_size / m;
    static constexpr int depth_per_lane = k / depth_groups;
    static constexpr int a_rows = 1;
    static constexpr int b_rows = 1;
    static constexpr int sums_per_lane = m * n / wave_size;

    using Factors = Vector<StorageOf<Input>, depth_per_lane>;
    using Sums = RegisterBlock<Sum, sums_per_lane>;
#if defined(WAVETILE_BACKEND_EMULATOR)
    using Model = emulator::MfmaLayout<m, k, sizeof(Sum)>;
#endif

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return mfma_depth<Input>(target) == k;
    }

    WAVETILE_HOST_DEVICE static constexpr int a_row(int lane, int /*i*/) { return lane % m; }
    WAVETILE_HOST_DEVICE static constexpr int b_row(int lane, int /*i*/) { return lane % n; }
    WAVETILE_HOST_DEVICE static constexpr int depth_group(int lane) { return lane / m; }
    WAVETILE_HOST_DEVICE static constexpr int sum_row(int lane, int i) {
        if constexpr (OneOf<Input, f64>) return 4 * i + lane / 16;
        return 8 * (i / 4) + 4 * (lane / 32) + i % 4;
    }
    WAVETILE_HOST_DEVICE static constexpr int sum_column(int lane, int /*i*/) { return lane % n; }

    WAVETILE_DEVICE static void run([[maybe_unused]] Sums& sums,
                                    [[maybe_unused]] const Array<Factors, 1>& a,
                                    [[maybe_unused]] const Array<Factors, 1>& b,
                                    [[maybe_unused]] CallSite caller = {}) {
#if defined(WAVETILE_BACKEND_EMULATOR)
        emulator::multiply<Model, Input>(&sums, &a, &b, caller);
#elif defined(WAVETILE_BACKEND_HIP)
        using Halves4 = RegisterBlock<_Float16, 4>;
        using Shorts2 = RegisterBlock<short, 2>;
        using Shorts4 = RegisterBlock<short, 4>;
#define WAVETILE_MFMA(name, Operand) \
    sums = __builtin_amdgcn_mfma_##name(bit_cast<Operand>(a), bit_cast<Operand>(b), sums, 0, 0, 0)
        if constexpr (OneOf<Input, f32>) WAVETILE_MFMA(f32_32x32x2f32, float);
        if constexpr (OneOf<Input, f16> && k == 8) WAVETILE_MFMA(f32_32x32x8f16, Halves4);
        if constexpr (OneOf<Input, bf16> && k == 4) WAVETILE_MFMA(f32_32x32x4bf16, Shorts2);
        if constexpr (OneOf<Input, bf16> && k == 8) WAVETILE_MFMA(f32_32x32x8bf16_1k, Shorts4);
        if constexpr (OneOf<Input, f64>) WAVETILE_MFMA(f64_16x16x4f64, double);
        if constexpr (OneOf<Input, i8> && k == 8) WAVETILE_MFMA(i32_32x32x8i8, int);
#if defined(__gfx942__)
        using Floats2 = RegisterBlock<float, 2>;
        if constexpr (OneOf<Input, i8> && k == 16) WAVETILE_MFMA(i32_32x32x16_i8, long);
        if constexpr (OneOf<Input, tf32>) WAVETILE_MFMA(f32_32x32x4_xf32, Floats2);
        if constexpr (OneOf<Input, e4m3_fnuz>) WAVETILE_MFMA(f32_32x32x16_fp8_fp8, long);
        if constexpr (OneOf<Input, e5m2_fnuz>) WAVETILE_MFMA(f32_32x32x16_bf8_bf8, long);
#elif defined(__gfx950__)
        using Halves8 = RegisterBlock<_Float16, 8>;
        using Brains8 = RegisterBlock<__bf16, 8>;
        using Ints4 = RegisterBlock<int, 4>;
        using Ints8 = RegisterBlock<int, 8>;
        if constexpr (OneOf<Input, f16> && k == 16) WAVETILE_MFMA(f32_32x32x16_f16, Halves8);
        if constexpr (OneOf<Input, bf16> && k == 16) WAVETILE_MFMA(f32_32x32x16_bf16, Brains8);
        if constexpr (OneOf<Input, i8> && k == 32) WAVETILE_MFMA(i32_32x32x32_i8, Ints4);
        if constexpr (OneOf<Input, e4m3, e5m2>) {
            // With both scales 0, the compiler emits the instruction that has none.
            constexpr int format = OneOf<Input, e4m3> ? 0 : 1;
            sums = __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(
                bit_cast<Ints8>(a), bit_cast<Ints8>(b), sums, format, format, 0, 0, 0, 0);
        }
#endif
#undef WAVETILE_MFMA
#endif
    }
};

}  // namespace wavetile::detail::arch
