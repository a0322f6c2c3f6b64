// What Hopper's copy engine (TMA) needs to know about a tensor, and its limits.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile::detail {

inline constexpr int tensor_map_rank = 5;
/// Every box has rows of this many bytes, swizzled in LDS as `wgmma` reads them.
inline constexpr int box_row_bytes = 128;
/// Of the base address, the strides, and where a box starts.
inline constexpr int tensor_map_alignment = 16;

/// A tensor map in plain terms. Dimensions run from the contiguous one outwards.
struct TensorMapLayout {
    const void* base = nullptr;
    int element_bytes;
    int rank = 0;
    /// A tiled copy moves a box. An im2col copy walks `box[1]` pixels through dimensions 1 and up,
    /// and moves `box[0]` channels of each.
    bool is_im2col = false;
    Array<Long, tensor_map_rank> lengths{};
    Array<Long, tensor_map_rank> byte_strides{};
    Array<int, tensor_map_rank> box;
    /// The distance from one visited position to the next.
    Array<int, tensor_map_rank> steps;
    /// On each spatial dimension the im2col walk covers `lower_corner` to
    /// `length - 1 + upper_corner`.
    Array<int, 3> lower_corner{};
    Array<int, 3> upper_corner{};
};

/// The runtime's encoding of a `TensorMapLayout`. It must reach the kernel inside its arguments.
struct alignas(64) TensorMap {
    Array<UnsignedLong, 16> words;
};

/// The forms of the copy instruction that kernels use. Maps of other ranks are padded to these.
enum class BoxMode { tiled_3d, tiled_5d, im2col_4d, im2col_5d };

WAVETILE_HOST_DEVICE constexpr bool is_im2col(BoxMode mode) { return mode >= BoxMode::im2col_4d; }
WAVETILE_HOST_DEVICE constexpr int rank_of(BoxMode mode) {
    return mode == BoxMode::tiled_3d ? 3 : mode == BoxMode::im2col_4d ? 4 : 5;
}

/// Corners lie in [-limit, limit), and an im2col copy's offsets below twice the limit.
constexpr int corner_limit(int rank) { return rank == 3 ? 32768 : rank == 4 ? 128 : 16; }

/// Where a box starts, and then an im2col copy's three offsets, packed a byte each.
using BoxCoordinates = Array<int, tensor_map_rank + 1>;

WAVETILE_HOST_DEVICE constexpr int im2col_offset(const BoxCoordinates& at, int i) {
    return at[tensor_map_rank] >> (8 * i) & 0xFF;
}

}  // namespace wavetile::detail
