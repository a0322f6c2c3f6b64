// The arguments of the window kernels, and what the host must know of their shapes.
#pragma once

#include "wavetile/kernel/layer/layer_jobs.hpp"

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
    LongDivisor runs_per_pixel;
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
    int rows_per_block;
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

/// A block of `PlanarWindowKernel` waits for its loads, computes and stores in turn. Small blocks
/// let others fill those gaps.
inline constexpr int planar_threads = 128;
inline constexpr int planar_cells = 2 * planar_threads;
/// What the aligned runs that cover a range may have beyond it, at both ends together.
inline constexpr int planar_overhang = 16;

/// In LDS, every eight places are followed by a spare one. Lanes that take every second place, or
/// every fourth or eighth, then spread over the banks.
WAVETILE_HOST_DEVICE constexpr int padded_slot(int place) { return place + (place >> 3); }

template <template <class...> class List, class... Ts>
WAVETILE_HOST_DEVICE constexpr int interleaved_bytes(List<Ts...> types, int pieces, int capacity) {
    // A slot has at least a word, so with a multiple of four the next tensor is aligned.
    return round_up(padded_slot(capacity + pieces), 4) * pieces * sizes_of(types).sum;
}

/// The elements that a block of `PlanarWindowKernel` may read in each piece.
WAVETILE_HOST_DEVICE constexpr int planar_tapped_capacity(bool is_gradient) {
    return is_gradient ? planar_cells * 3 / 2 : planar_cells * 4;
}

template <class Function>
struct PlanarLayout {
    static constexpr int tapped_capacity = planar_tapped_capacity(Function::is_gradient);
    static constexpr int written_capacity = planar_cells * (Function::is_gradient ? 4 : 1);
    static constexpr int tapped_bytes =
        interleaved_bytes(typename Function::Tapped{}, window_channels<Function>, tapped_capacity);
    static constexpr int lds_bytes =
        tapped_bytes + interleaved_bytes(typename Function::Written{}, window_channels<Function>,
                                         written_capacity);
};

}  // namespace wavetile::detail
