// The arguments of the kernels that copy between the caller's tensors and the workspace.
#pragma once

#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/tile/global_matrix.hpp"

namespace wavetile::detail {

struct RepackJob {
    GlobalMatrix strided;
    /// Row-major, with its rows padded to whole 16-byte vectors.
    void* packed;
    int pitch;
    FastDivisor tiles_across;
    /// For `Unpack`, down the innermost axis of the rows.
    FastDivisor tiles_per_run;
    bool joins_sibling = false;
};

inline constexpr int repack_threads = 256;
inline constexpr int repack_tile = 64;
/// Those that `Unpack` reads: a sector's worth more than it writes.
WAVETILE_HOST_DEVICE constexpr int unpack_tile_rows(int element_bytes) {
    constexpr int sector_bytes = 32;
    return repack_tile + sector_bytes / element_bytes;
}
/// The rows of a strided tensor are all its dimensions but one.
inline constexpr MatrixShape repack_shape{.row_axes = max_axes};

}  // namespace wavetile::detail
