// The few kernels behind an operation whose user named no tile. The last takes every problem.
#pragma once

#include "wavetile/op/instance/resolve_tiling.hpp"
#include "wavetile/op/instance/would_spill.hpp"

namespace wavetile::detail {

struct InstanceList {
    int count = 0;
    Array<GemmInstance, max_default_kernels> instances{};
    /// The first rule that kept an instance off the list.
    TilingRule broken_rule = TilingRule::holds;

    constexpr void add(const Resolution& resolution) {
        if (resolution.broken_rule == TilingRule::holds) {
            instances[count++] = resolution.instance;
        } else if (broken_rule == TilingRule::holds) {
            broken_rule = resolution.broken_rule;
        }
    }
};

/// It takes every problem, so it also is what the tuner checks the others against.
inline constexpr Tiling general_tiling{
    .m = 64, .n = 64, .main_loop = MainLoop::staged, .loads = Loads::narrow};

constexpr void offer_for_wgmma(const auto& offer, const OperationTraits& operation,
                               const Arithmetic& arithmetic) {
    const int n = arithmetic.is_8_bit_float ? 128 : 256;
    offer(Tiling{.m = 128,
                 .n = n,
                 .main_loop = MainLoop::tma,
                 .cluster = operation.prefers_clusters ? 2 : 1});
    offer(Tiling{.m = 128, .n = n / 2, .main_loop = MainLoop::tma});
    // Each element that is loaded singly takes a register for its value and one for its offset.
    const int side = operation.a.is_contiguous && operation.b.is_contiguous ? 128 : 64;
    offer(Tiling{.m = side, .n = side, .main_loop = MainLoop::gather});
}

constexpr void offer_staged(const auto& offer, const OperationTraits& operation,
                            const Arithmetic& arithmetic) {
    const auto offer_tile = [&](int m, int n, int depth_bytes = 0, int stages = 0) {
        offer(Tiling{.m = m,
                     .n = n,
                     .k = depth_bytes / arithmetic.input.bytes,
                     .main_loop = MainLoop::staged,
                     .stages = stages});
    };
    // With both operands loaded singly, a large tile would leave room for only one wave a SIMD.
    if (!operation.a.is_contiguous && !operation.b.is_contiguous) return offer_tile(64, 64);
    if (arithmetic.instruction.is_fma) {
        // Widening 8-bit floats takes most of the registers.
        const int side = arithmetic.input.bytes == 1 ? 64 : 128;
        return offer_tile(side, side);
    }

    const bool is_tall = operation.prefers_tall_tiles;
    const bool is_long_side_contiguous = (is_tall ? operation.a : operation.b).is_contiguous;
    const bool is_contiguous = operation.a.is_contiguous && operation.b.is_contiguous;
    if (facts_of(arithmetic.target).wave_size == 32 || arithmetic.sum_bytes == 8) {
        // A lane has too few registers for more sums.
        offer_tile(128, 128);
    } else if (arithmetic.target == Target::gfx950 && arithmetic.input.bytes < 4 && is_contiguous) {
        // Its MFMAs finish 64 bytes of depth too soon for two barriers, and its LDS holds far more.
        offer_tile(256, 256, 128, 2);
        offer_tile(128, 128, 128, 2);
    } else {
        const int long_side = is_long_side_contiguous ? 256 : 128;
        offer_tile(is_tall ? long_side : 128, is_tall ? 128 : long_side);
    }
    offer_tile(64, 64);
}

constexpr InstanceList instances_for(const Tiling& wanted, const OperationTraits& operation,
                                     const Arithmetic& arithmetic) {
    InstanceList list;
    if (wanted.m != 0 || wanted.n != 0 || is_direct(wanted.main_loop)) {
        list.add(resolve(wanted, operation, arithmetic));
        return list;
    }
    // What the user named wins over the rest of `offered`.
    const auto offer = [&](const Tiling& offered) {
        if (wanted.main_loop != MainLoop::automatic && wanted.main_loop != offered.main_loop) {
            return;
        }
        Tiling tiling = wanted;
        tiling.m = offered.m;
        tiling.n = offered.n;
        tiling.main_loop = offered.main_loop;
        if (wanted.loads == Loads::wide) tiling.loads = offered.loads;
        if (wanted.cluster == 0) tiling.cluster = offered.cluster;
        if (wanted.k == 0) tiling.k = offered.k;
        if (wanted.stages == 0 || offered.loads == Loads::narrow) tiling.stages = offered.stages;
        const Resolution resolution = resolve(tiling, operation, arithmetic);
        const bool is_optional = offered.m > 64 && resolution.broken_rule == TilingRule::holds;
        if (!is_optional || !would_spill(resolution.instance, arithmetic)) list.add(resolution);
    };

    const bool uses_wgmma = wanted.main_loop == MainLoop::automatic
                                ? arithmetic.has_wgmma && wanted.loads == Loads::wide
                                : wanted.main_loop != MainLoop::staged;
    if (uses_wgmma) {
        offer_for_wgmma(offer, operation, arithmetic);
    } else if (wanted.loads == Loads::wide) {
        offer_staged(offer, operation, arithmetic);
    }
    offer(general_tiling);
    return list;
}

}  // namespace wavetile::detail
