// The direct kernels that are worth trying on a convolution. Those that break a rule for its type
// or target are simply not offered.
#pragma once

#include <vector>

#include "wavetile/op/lower/halo.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/op/tiling.hpp"

namespace wavetile::detail {

struct LaneTile {
    int rows;
    int columns;
    int channels;
};

/// Networks' images are mostly multiples of 7 or of 4 across.
// clang-format off
inline constexpr Array<LaneTile, 16> depthwise_tiles{{
    {1, 4, 8}, {2, 2, 8}, {2, 4, 8}, {1, 7, 4}, {2, 2, 4}, {2, 4, 4}, {2, 7, 4}, {4, 4, 4},
    {1, 7, 2}, {2, 7, 2}, {4, 4, 2}, {4, 7, 2}, {7, 7, 2}, {2, 2, 1}, {4, 4, 1}, {7, 7, 1}}};
// clang-format on

inline void add_depthwise_tilings(const Stencil& stencil, std::vector<Tiling>& tilings) {
    for (const auto [rows, columns, channels] : depthwise_tiles) {
        tilings.push_back({.m = min(rows, stencil.output.lengths[1]),
                           .n = columns,
                           .k = channels,
                           .main_loop = MainLoop::depthwise,
                           .taps_down = stencil.taps[1],
                           .taps_across = stencil.taps[0],
                           .stride = stencil.stride[0]});
    }
}

inline void add_halo_tilings(Stencil stencil, StencilKind kind, std::vector<Tiling>& tilings) {
    const bool suits_one_group = stencil.inputs < 64 || stencil.outputs <= 64;
    LdsImage halo{};
    join_rows_of_taps(stencil, halo, kind == StencilKind::convolution);
    struct Block {
        int pixels;
        int waves;
        int per_unit;
    };
    const auto offer = [&](int outputs, int group_outputs) {
        const int terms = stencil.tap_count() * ceil_div(stencil.inputs, piece_channels);
        const int readers = outputs / max(group_outputs, piece_channels);
        for (const auto [pixels, waves, per_unit] : std::initializer_list<Block>{{64, 4, 6},
                                                                                 {128, 4, 4},
                                                                                 {128, 8, 3},
                                                                                 {128, 8, 2},
                                                                                 {256, 4, 3},
                                                                                 {256, 4, 2},
                                                                                 {256, 8, 2},
                                                                                 {256, 8, 1},
                                                                                 {512, 8, 1}}) {
            Tiling tiling{.m = pixels,
                          .n = outputs,
                          .k = group_outputs,
                          .main_loop = MainLoop::halo,
                          .waves_m = waves,
                          .blocks_per_unit = per_unit};
            if (kind == StencilKind::filter_gradient) {
                tiling.wave_rows = 16 * ceil_div(terms, 2 * max(waves / readers, 1));
            }
            tilings.push_back(tiling);
        }
    };

    if (stencil.groups > 1 && is_power_of_two(stencil.outputs) && stencil.outputs <= 32) {
        offer(32, stencil.outputs);
        offer(64, stencil.outputs);
    } else if (suits_one_group) {
        int outputs = piece_channels;
        while (outputs < min(stencil.outputs, 64)) outputs *= 2;
        offer(outputs, outputs);
        if (outputs == 64) offer(32, 32);
    }
}

inline std::vector<Tiling> direct_tilings(const Stencil& stencil, StencilKind kind) {
    std::vector<Tiling> tilings;
    if (stencil.inputs == 1 && stencil.outputs == 1) add_depthwise_tilings(stencil, tilings);
    add_halo_tilings(stencil, kind, tilings);
    return tilings;
}

}  // namespace wavetile::detail
