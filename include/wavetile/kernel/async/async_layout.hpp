// The sizes that the asynchronous kernel's parts, and the host, must agree on.
#pragma once

#include "wavetile/kernel/instance.hpp"
#include "wavetile/tile/stage_tile.hpp"

namespace wavetile::detail {

/// Each consumer wave's own LDS, for its output.
inline constexpr int async_patch_bytes = 4096;
/// A box of the output is one wave's rows.
inline constexpr int output_box_lines = 16;

WAVETILE_HOST_DEVICE constexpr StageTile a_stage_tile(const GemmInstance& instance) {
    // A gathering producer transposes as it loads.
    return {
        .rows = instance.m,
        .element_bytes = box_row_bytes / instance.k,
        .order = instance.main_loop == MainLoop::tma ? instance.a.order : MatrixOrder::row_major};
}

WAVETILE_HOST_DEVICE constexpr StageTile b_stage_tile(const GemmInstance& instance) {
    return {
        .rows = instance.n,
        .element_bytes = box_row_bytes / instance.k,
        .order = instance.main_loop == MainLoop::tma ? instance.b.order : MatrixOrder::row_major,
        .sharers = instance.cluster};
}

/// Of the output's 16-bit elements.
inline constexpr int output_box_columns = box_row_bytes / 2;

/// Whether the kernel has the code for a `BoxOutput`.
WAVETILE_HOST_DEVICE constexpr bool may_store_boxes(const GemmInstance& instance,
                                                    int element_bytes) {
    return instance.main_loop == MainLoop::tma && element_bytes == 2 &&
           instance.output.order == MatrixOrder::row_major;
}

/// Of a `BoxInput::boxed`.
WAVETILE_HOST_DEVICE constexpr int input_boxes_per_stage(const GemmInstance& instance) {
    return (instance.m + instance.n) / instance.m;
}

/// With 8-bit floats a step's products go into a second set of sums, for this many columns at a
/// time.
WAVETILE_HOST_DEVICE constexpr int promoted_columns(int n) {
    return n > 192 && n % 64 == 0 ? n / 2 : n;
}

/// What a block receives from those with the other parts of the depth. Sums have four bytes.
WAVETILE_HOST_DEVICE constexpr int depth_exchange_bytes(const GemmInstance& instance) {
    return instance.m * instance.n * 4 / instance.depth_parts * (instance.depth_parts - 1);
}

WAVETILE_HOST_DEVICE constexpr int async_stage_bytes(const GemmInstance& instance) {
    return (instance.m + instance.n) * box_row_bytes;
}

/// The producer's warpgroup, and the consumers' waves.
WAVETILE_HOST_DEVICE constexpr int async_threads(const GemmInstance& instance) {
    return (4 + instance.waves_m) * 32;
}

/// One for each consumer warpgroup that there may be. The first has none to wait for, so its baton
/// is the producer's.
inline constexpr int async_batons = 3;

/// The stages come first, then the patches, then two mbarriers for each stage and one for each
/// baton.
WAVETILE_HOST_DEVICE constexpr int async_lds_bytes(const GemmInstance& instance) {
    return instance.stages * (async_stage_bytes(instance) + 16) +
           instance.waves_m * async_patch_bytes + 8 * async_batons;
}

}  // namespace wavetile::detail
