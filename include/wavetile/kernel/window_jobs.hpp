// The arguments of the window kernels, and what the host must know of their shapes.
#pragma once

#include "wavetile/kernel/layer_jobs.hpp"

namespace wavetile::detail {

struct WindowAxis {
    /// Of the tensors that are written.
    FastDivisor length;
    /// Of the tensors that the taps read.
    int tapped_length;
    int window;
    FastDivisor stride;
    int pad_before;
};

/// Every tensor is packed as planes, pixels, depth.
struct WindowJob {
    Array<WindowAxis, 3> axes;
    Long count;
    LongDivisor runs_a_pixel;
    LongDivisor pixels;
    Long planes;
    Long depth;
    /// In elements.
    Long plane_stride;
    Long tapped_plane_stride;
    /// Those that the taps read, those read where the output is, and the outputs.
    Array<Long, 8> addresses;
    FunctorWords functor;
};

/// Its `count` and the offsets within a plane fit 32 bits.
struct SmallWindowJob {
    WindowJob windows;
    Array<FastDivisor, 2> cells;
    /// Of cells, for `PlanarWindowKernel`.
    int rows_a_block;
};

/// Its `count` and the offsets within a plane fit 32 bits. The line is the second axis.
struct LineWindowJob {
    WindowJob windows;
    FastDivisor cells;
    /// The depth is cut into strips of so many runs.
    FastDivisor strip_runs;
    FastDivisor strips;
    /// How far an output's taps are from it.
    int reach_before;
    int reach_after;
};

template <class Function, int rank, bool runs_along_depth>
struct WindowKernel;
template <class Function>
struct SmallWindowKernel;
template <class Function>
struct PlanarWindowKernel;
template <class Function, bool runs_along_depth>
struct LineWindowKernel;

template <class Function>
inline constexpr int window_channels = sizes_of(typename Function::Channel{}).width();

inline constexpr int line_window_reach = 2;
/// One widest access of the floats that go with LRN's tensors.
inline constexpr int line_window_width = 4;

WAVETILE_HOST_DEVICE constexpr int line_cell_pixels(bool runs_along_depth) {
    return runs_along_depth ? line_window_reach : line_window_width;
}

/// With room for any misalignment.
WAVETILE_HOST_DEVICE constexpr int staged_range_bytes(int capacity, int element_bytes) {
    return capacity * element_bytes + widest_access_bytes;
}

template <template <class...> class List, class... Ts>
WAVETILE_HOST_DEVICE constexpr int staged_bytes(List<Ts...> /*types*/, int pieces, int capacity) {
    return pieces * (staged_range_bytes(capacity, sizeof(Ts)) + ...);
}

/// The elements that a block of `PlanarWindowKernel` may read in each piece. At stride 2 a window
/// has four new ones, and the rest is for the rows that windows share.
WAVETILE_HOST_DEVICE constexpr int planar_tapped_capacity(bool is_gradient) {
    return layer_threads * (is_gradient ? 2 : 5);
}

template <class Function>
struct PlanarStage {
    static constexpr int tapped_capacity = planar_tapped_capacity(Function::is_gradient);
    static constexpr int written_capacity = layer_threads * (Function::is_gradient ? 4 : 1);
    static constexpr int tapped_bytes =
        staged_bytes(typename Function::Tapped{}, window_channels<Function>, tapped_capacity);
    static constexpr int lds_bytes =
        tapped_bytes +
        staged_bytes(typename Function::Written{}, window_channels<Function>, written_capacity);
};

}  // namespace wavetile::detail
