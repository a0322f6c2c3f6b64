// How a user picks a kernel. Whatever is left at its default is derived.
#pragma once

#include "wavetile/arch/multiply.hpp"
#include "wavetile/kernel/instance.hpp"

namespace wavetile {

enum class Loads {
    /// Up to 16 bytes at a time, where the layout has a contiguous side. Sizes must be aligned.
    wide,
    /// An element at a time, with 64-bit addresses. Slower, and takes every problem.
    narrow,
};

struct Tiling {
    /// One block's tile of the output. With both 0, the library picks among a few kernels that
    /// agree with the other fields.
    int m = 0;
    int n = 0;
    /// The depth of one step of the main loop.
    int k = 0;
    MainLoop main_loop = MainLoop::automatic;
    Multiply multiply = Multiply::matrix_core;
    Loads loads = Loads::wide;
    /// Operands are ordered so that the output is contiguous along n. This exchanges them.
    bool swap_operands = false;
    /// For a channels-first convolution with `MainLoop::tma`: a plan writes the result
    /// channels-last into its workspace, and transposes it from there. It pays where the phases of
    /// a strided backward pass would write every other element.
    bool repacks_output = false;
    /// The staged main loop's grid of waves.
    int waves_m = 0;
    int waves_n = 0;
    /// Of LDS. The asynchronous main loops have a ring of them. The staged one has 1, or with 2
    /// needs one barrier a step and not two.
    int stages = 0;
    /// With `MainLoop::tma`: 2 makes two blocks share their tiles of B.
    int cluster = 0;
    /// With `MainLoop::tma`: 2 or 4 blocks each take a part of a tile's depth, and add up their
    /// sums in each other's LDS. It is for problems with fewer tiles than compute units.
    int depth_parts = 0;

    // For the direct kernels, which are made for the problem. `solutions` gives the values that
    // suit one.
    /// With `MainLoop::halo`: how many blocks share a compute unit's LDS, and for backward weight
    /// how many (tap, channel) pairs a wave holds.
    int blocks_per_unit = 0;
    int wave_rows = 0;
    /// With `MainLoop::depthwise`: the filter and the stride, or for backward data one phase's
    /// filter and 1.
    int taps_down = 0;
    int taps_across = 0;
    int stride = 0;

    constexpr bool operator==(const Tiling&) const = default;
};

}  // namespace wavetile
