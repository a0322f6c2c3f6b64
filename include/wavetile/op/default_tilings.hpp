// The few kernels behind an operation whose user named no tile. The last takes every problem.
#pragma once

#include "wavetile/op/resolve_tiling.hpp"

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

constexpr InstanceList instances_for(const Tiling& wanted, const OperationTraits& operation,
                                     const Arithmetic& arithmetic) {
    InstanceList list;
    if (wanted.m != 0 || wanted.n != 0 || is_direct(wanted.main_loop)) {
        list.add(resolve(wanted, operation, arithmetic));
        return list;
    }
    const auto offer = [&](int m, int n, MainLoop main_loop, Loads loads = Loads::wide,
                           int cluster = 0) {
        if (wanted.main_loop != MainLoop::automatic && wanted.main_loop != main_loop) return;
        Tiling tiling = wanted;
        tiling.m = m;
        tiling.n = n;
        tiling.main_loop = main_loop;
        if (wanted.loads == Loads::wide) tiling.loads = loads;
        if (wanted.cluster == 0) tiling.cluster = cluster;
        list.add(resolve(tiling, operation, arithmetic));
    };

    const bool is_amd = facts_of(arithmetic.target).vendor == Vendor::amd;
    const bool uses_wgmma = wanted.main_loop == MainLoop::automatic
                                ? arithmetic.has_wgmma && wanted.loads == Loads::wide
                                : wanted.main_loop != MainLoop::staged;
    if (uses_wgmma) {
        offer(128, arithmetic.is_8_bit_float ? 128 : 256, MainLoop::tma, Loads::wide, 2);
        offer(128, arithmetic.is_8_bit_float ? 64 : 128, MainLoop::tma);
        // Each element that is loaded singly takes a register for its value and one for its offset.
        const bool is_light = operation.a.is_contiguous && operation.b.is_contiguous;
        offer(is_light ? 128 : 64, is_light ? 128 : 64, MainLoop::gather);
    } else if (wanted.loads == Loads::wide) {
        const bool is_tall = operation.prefers_tall_tiles;
        const bool has_room = is_amd && !arithmetic.instruction.is_fma &&
                              arithmetic.sum_bytes == 4 &&
                              (is_tall ? operation.a : operation.b).is_contiguous;
        const int long_side = has_room ? 256 : 128;
        // With both operands loaded singly, a large tile would leave room for only one wave a SIMD.
        const bool has_large_tile = operation.a.is_contiguous || operation.b.is_contiguous;
        if (has_large_tile) {
            offer(is_tall ? long_side : 128, is_tall ? 128 : long_side, MainLoop::staged);
        }
        if (!arithmetic.instruction.is_fma || !has_large_tile) offer(64, 64, MainLoop::staged);
    }
    offer(64, 64, MainLoop::staged, Loads::narrow);
    return list;
}

}  // namespace wavetile::detail
