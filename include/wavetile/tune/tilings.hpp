// The tilings that are worth trying on each kind of chip.
#pragma once

#include <initializer_list>
#include <utility>

#include "wavetile/op/instance/default_tilings.hpp"

namespace wavetile::detail {

struct TilingList {
    int count = 0;
    Array<Tiling, 64> tilings{};

    constexpr const Tiling* begin() const { return tilings.begin(); }
    constexpr const Tiling* end() const { return begin() + count; }
};

/// Those that break a rule for some type or layout are simply not offered there.
constexpr TilingList offered_tilings(const Arithmetic& arithmetic) {
    TilingList list;
    const auto offer = [&](Tiling tiling, std::initializer_list<std::pair<int, int>> tiles) {
        for (const auto& [m, n] : tiles) {
            tiling.m = m;
            tiling.n = n;
            list.tilings[list.count++] = tiling;
        }
    };
    // clang-format off
    if (arithmetic.has_wgmma) {
        offer({.main_loop = MainLoop::tma},
              {{128, 256}, {128, 224}, {128, 192}, {128, 160}, {128, 128}, {128, 96}, {128, 64},
               {128, 32}, {192, 192}, {192, 128}, {192, 64}, {256, 128}, {256, 96}, {256, 64},
               {256, 32}, {64, 256}, {64, 192}, {64, 128}, {64, 64}, {64, 32}});
        offer({.main_loop = MainLoop::tma, .cluster = 2},
              {{128, 256}, {128, 192}, {128, 128}, {192, 192}, {192, 128}, {256, 128}, {256, 64},
               {64, 256}, {64, 128}});
        // wgmma's n is finer than its m, and reads less LDS when it is the long side.
        offer({.main_loop = MainLoop::tma, .swap_operands = true},
              {{128, 256}, {128, 128}, {128, 64}, {128, 32}, {192, 64}, {64, 256}, {64, 64}, {64, 32}});
        // For outputs with too few tiles to fill the chip. Larger tiles take too long to exchange.
        offer({.main_loop = MainLoop::tma, .depth_parts = 2}, {{128, 128}, {128, 64}, {64, 32}});
        offer({.main_loop = MainLoop::tma, .swap_operands = true, .depth_parts = 2}, {{64, 32}});
        for (const bool is_swapped : {false, true}) {
            offer({.main_loop = MainLoop::tma, .swap_operands = is_swapped, .depth_parts = 4},
                  {{128, 32}, {64, 32}});
        }
        offer({.main_loop = MainLoop::gather}, {{128, 128}, {128, 64}, {64, 128}, {64, 64}});
        offer({.main_loop = MainLoop::staged}, {{128, 128}, {128, 32}, {64, 64}, {64, 32}});
    } else {
        const TargetFacts target = facts_of(arithmetic.target);
        const bool is_amd = target.vendor == Vendor::amd;
        for (const int depth_bytes : {64, 128, 32}) {
            // Only RDNA has so few registers for a lane that its larger tiles need shallow steps.
            if (depth_bytes == 32 && !(is_amd && target.wave_size == 32)) continue;
            offer({.k = depth_bytes / arithmetic.input.bytes, .main_loop = MainLoop::staged},
                  {{256, 128}, {128, 256}, {128, 128}, {256, 64}, {64, 256}, {128, 64}, {64, 128},
                   {64, 64}, {128, 32}, {32, 128}, {64, 32}, {32, 64}, {32, 32}});
            if (!is_amd || depth_bytes == 32) continue;
            const Tiling two_stages{.k = depth_bytes / arithmetic.input.bytes, .main_loop = MainLoop::staged, .stages = 2};
            // gfx908 keeps half of its registers for sums, and the other half is too few for this.
            if (arithmetic.target != Target::gfx908) offer(two_stages, {{256, 256}});
            offer(two_stages, {{256, 128}, {128, 256}, {128, 128}, {64, 64}});
        }
    }
    // clang-format on
    offer(general_tiling, {{64, 64}, {128, 32}, {32, 128}});
    return list;
}

}  // namespace wavetile::detail
