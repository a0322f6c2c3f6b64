// NVIDIA's synchronous matrix instruction. `matrix_instruction.hpp` explains the members.
#pragma once

#include "wavetile/arch/instruction_facts.hpp"
#include "wavetile/core/call_site.hpp"
#include "wavetile/core/vector.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/matrix_core.hpp"
#endif

namespace wavetile::detail::arch {

/// How a warp holds the sums of `rows` by 8 outputs, under `mma.sync` and `wgmma` alike.
template <class SumType, int rows>
struct WarpSumLayout {
    using Sum = SumType;
    static constexpr int wave_size = 32;
    static constexpr int m = rows;
    static constexpr int n = 8;
    static constexpr int sums_per_lane = m * n / wave_size;
    using Sums = Array<Sum, sums_per_lane>;

    WAVETILE_HOST_DEVICE static constexpr int sum_row(int lane, int i) {
        return lane / 4 + 8 * (i / 2);
    }
    WAVETILE_HOST_DEVICE static constexpr int sum_column(int lane, int i) {
        return 2 * (lane % 4) + i % 2;
    }
};

template <Number InputType>
struct MmaSync : WarpSumLayout<SumOf<InputType>, OneOf<InputType, f64> ? 8 : 16> {
    using Input = InputType;
    // NVRTC does not find this through `MmaSync::Sums`.
    using Sums = Array<SumOf<Input>, MmaSync::sums_per_lane>;
    static constexpr Multiply kind = Multiply::matrix_core;
    static constexpr int depth_groups = 4;
    static constexpr int depth_per_lane = 8 / number_facts<Input>.bytes;
    static constexpr int a_rows = MmaSync::m / 8;
    static constexpr int b_rows = 1;
    using Factors = Vector<StorageOf<Input>, depth_per_lane>;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return has_mma_sync<Input>(target);
    }

    WAVETILE_HOST_DEVICE static constexpr int a_row(int lane, int i) { return lane / 4 + 8 * i; }
    WAVETILE_HOST_DEVICE static constexpr int b_row(int lane, int /*i*/) { return lane / 4; }
    WAVETILE_HOST_DEVICE static constexpr int depth_group(int lane) { return lane % 4; }

    WAVETILE_DEVICE static void run([[maybe_unused]] Sums& sums,
                                    const Array<Factors, a_rows>& a_factors,
                                    const Array<Factors, 1>& b_factors,
                                    [[maybe_unused]] CallSite caller = {}) {
        [[maybe_unused]] const Array<Word, 2>& b = b_factors[0].words;
        // The instruction's registers alternate between the two rows.
        Array<Word, 2 * a_rows> a{};
        WAVETILE_UNROLL
        for (int i = 0; i < a.size(); ++i) a[i] = a_factors[i % a_rows].words[i / a_rows];

#if defined(WAVETILE_BACKEND_EMULATOR)
        using Layout = emulator::MmaSyncLayout<number_facts<Input>.bytes>;
        emulator::multiply<Layout, Input>(&sums, &a, &b, caller);
#elif defined(WAVETILE_BACKEND_CUDA)
#define WAVETILE_MMA(shape, types, kind)                                   \
    asm("mma.sync.aligned." shape ".row.col." types                        \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])       \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
        if constexpr (OneOf<Input, f16>) WAVETILE_MMA("m16n8k16", "f32.f16.f16.f32", "+f");
        if constexpr (OneOf<Input, bf16>) WAVETILE_MMA("m16n8k16", "f32.bf16.bf16.f32", "+f");
        if constexpr (OneOf<Input, tf32>) WAVETILE_MMA("m16n8k8", "f32.tf32.tf32.f32", "+f");
        if constexpr (OneOf<Input, e4m3>) WAVETILE_MMA("m16n8k32", "f32.e4m3.e4m3.f32", "+f");
        if constexpr (OneOf<Input, e5m2>) WAVETILE_MMA("m16n8k32", "f32.e5m2.e5m2.f32", "+f");
        if constexpr (OneOf<Input, i8>) WAVETILE_MMA("m16n8k32", "s32.s8.s8.s32", "+r");
#undef WAVETILE_MMA
        if constexpr (OneOf<Input, f64>) {
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[0]), "+d"(sums[1])
                : "d"(bit_cast<double>(a)), "d"(bit_cast<double>(b)));
        }
#endif
    }
};

}  // namespace wavetile::detail::arch
