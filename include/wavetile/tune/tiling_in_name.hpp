// The way from an instance's name back to its tiling: the reverse of `name_of`.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "wavetile/op/instance/instance_name.hpp"
#include "wavetile/op/tiling.hpp"

namespace wavetile::detail {

/// What a name says, short of the operands' order. The caller must check that it resolves to an
/// instance with this very name.
inline std::optional<Tiling> tiling_in_name(const std::string& name) {
    Tiling tiling{
        .multiply = name.starts_with("staged_fma_") ? Multiply::fma : Multiply::matrix_core,
        .loads = name.ends_with("_far") ? Loads::narrow : Loads::wide,
        .repacks_output = name.ends_with("_packed")};
    for (int i = 0; i < main_loop_names.size(); ++i) {
        if (name.starts_with(main_loop_names[i])) tiling.main_loop = static_cast<MainLoop>(i);
    }
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow.
    for (auto at = name.find('_'); at != std::string::npos; at = name.find('_', at + 1)) {
        const char* part = name.c_str() + at;
        static_cast<void>(std::sscanf(part, "_%4dx%4dx%4d", &tiling.m, &tiling.n, &tiling.k));
        static_cast<void>(std::sscanf(part, "_w%2dx%2d", &tiling.waves_m, &tiling.waves_n));
        static_cast<void>(std::sscanf(part, "_s%2d", &tiling.stages));
        static_cast<void>(std::sscanf(part, "_c%1d", &tiling.cluster));
        static_cast<void>(std::sscanf(part, "_d%1d", &tiling.depth_parts));
        static_cast<void>(std::sscanf(part, "_b%1d", &tiling.blocks_per_unit));
        static_cast<void>(std::sscanf(part, "_r%4d", &tiling.wave_rows));
        static_cast<void>(std::sscanf(part, "_t%2dx%2d", &tiling.taps_down, &tiling.taps_across));
        static_cast<void>(std::sscanf(part, "_u%1d", &tiling.stride));
    }
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    if (tiling.m <= 0 || tiling.n <= 0) return std::nullopt;
    return tiling;
}

}  // namespace wavetile::detail
