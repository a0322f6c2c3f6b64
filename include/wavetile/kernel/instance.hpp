// Everything about a GEMM kernel that is fixed when it is compiled, besides its types.
#pragma once

#include "wavetile/core/matrix_order.hpp"
#include "wavetile/tensor/affine_matrix.hpp"

namespace wavetile {

enum class MainLoop {
    automatic,
    /// Global memory to registers to LDS, then MFMA, WMMA, `mma.sync` or FMA. On every target.
    staged,
    /// TMA fills a ring of LDS stages for `wgmma`. On sm_90a.
    tma,
    /// The same ring, filled by a warpgroup's own loads, for views that TMA cannot express.
    gather,
    /// For convolutions with few channels to a group: a tile of pixels is loaded once, with the
    /// halo that its taps reach, and `mma.sync` multiplies every tap from there. On NVIDIA's chips.
    halo,
    /// For convolutions with one channel to a group: plain multiply-adds in registers. On every
    /// target.
    depthwise,
};

namespace detail {

WAVETILE_HOST_DEVICE constexpr bool is_asynchronous(MainLoop main_loop) {
    return main_loop == MainLoop::tma || main_loop == MainLoop::gather;
}

/// The others are GEMMs over any views. These take only a channels-last convolution.
WAVETILE_HOST_DEVICE constexpr bool is_direct(MainLoop main_loop) {
    return main_loop >= MainLoop::halo;
}

/// Adjacent outputs that a lane finishes at once, where the output is aligned for it.
inline constexpr int output_vector = 4;

/// How a kernel reads an operand, which it sees as rows by depth; or how it writes its output.
struct AccessForm {
    /// The side along which neighbouring lanes go. It must be contiguous unless `vector` is 1.
    MatrixOrder order = MatrixOrder::row_major;
    int vector = 1;
    /// Offsets within a tile have 64 bits.
    bool is_far = false;
    MatrixShape shape;
};

/// The most kernels that stand behind one operation on one target.
inline constexpr int max_default_kernels = 4;

struct GemmInstance {
    MainLoop main_loop = MainLoop::staged;
    /// One block's tile, and the depth of one step.
    int m = 0;
    int n = 0;
    int k = 0;
    /// The grid of waves that multiply.
    int waves_m = 1;
    int waves_n = 1;
    int stages = 1;
    /// Blocks that work on adjacent rows, and share their tiles of B.
    int cluster = 1;
    /// So many of those work on the same tile, each on a part of the depth.
    int depth_parts = 1;
    AccessForm a{};
    AccessForm b{};
    AccessForm output;

    /// Whether the staged main loop reads one pass from LDS while it multiplies the one before.
    bool reads_ahead = false;
    /// How many blocks of a staged or direct kernel must fit on a compute unit at once.
    int blocks_per_unit = 0;

    // The rest is for the direct kernels, whose headers say what `m`, `n` and `k` are to them.
    bool is_filter_gradient = false;
    /// For `MainLoop::halo`: the (tap, channel) pairs of the filter gradient that a wave holds.
    int wave_rows = 0;
    /// For `MainLoop::depthwise`.
    int taps_down = 0;
    int taps_across = 0;
    int stride = 0;
};

/// What the hardware calls a cluster.
WAVETILE_HOST_DEVICE constexpr int cluster_blocks(const GemmInstance& instance) {
    return instance.cluster * instance.depth_parts;
}

}  // namespace detail

}  // namespace wavetile
