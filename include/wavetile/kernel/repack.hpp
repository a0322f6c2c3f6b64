// The kernel that copies a tensor into a layout that TMA can read: NCHW to NHWC, say, or a matrix
// with an odd leading dimension to one with an aligned one.
#pragma once

#include "wavetile/core/target.hpp"
#include "wavetile/core/vector.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/repack_job.hpp"
#include "wavetile/tile/lds_tile.hpp"
#include "wavetile/tile/window.hpp"

namespace wavetile::detail {

/// `T` is an unsigned integer of the elements' size.
template <class T, int tile_rows, int wave_size>
struct RepackKernel {
    using Arguments = RepackJob;
    using Lds = LdsTile<T, tile_rows, repack_tile>;
    static constexpr int threads = repack_threads;
    static constexpr int lds_bytes = Lds::bytes;
    static constexpr bool starts_early = true;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return facts_of(target).wave_size == wave_size;
    }
};

/// `order` is the source's.
template <class T, MatrixOrder order, int wave_size>
struct Repack : RepackKernel<T, repack_tile, wave_size> {
    using Lds = typename RepackKernel<T, repack_tile, wave_size>::Lds;

    WAVETILE_DEVICE static void run(const RepackJob& job, Byte* memory) {
        int tile_row = arch::block_index();
        const int first_column = job.tiles_across.split_off(tile_row) * repack_tile;
        const int first_row = tile_row * repack_tile;

        // Single elements, since nothing about the source is aligned. The lanes still coalesce.
        constexpr CopyPlan reading{repack_tile, repack_tile, repack_threads, wave_size, order};
        const LaneOrigin reader = RegisterTile<T, reading>::origin_of(arch::thread_index());
        const Affine view;
        FarWindow<T, reading, repack_shape> window(
            job.strided, view, {.batch = 0, .first_row = first_row, .lane = reader});
        RegisterTile<T, reading> tile;
        window.seek(first_column);
        begin_in_order(job.joins_sibling);
        window.load_and_advance(tile);
        const Lds lds(memory);
        tile.store_to(lds, reader);
        arch::block_barrier();

        constexpr CopyPlan writing{repack_tile,
                                   repack_tile,
                                   repack_threads,
                                   wave_size,
                                   MatrixOrder::row_major,
                                   widest_access_bytes / static_cast<int>(sizeof(T))};
        const LaneOrigin writer = RegisterTile<T, writing>::origin_of(arch::thread_index());
        WAVETILE_UNROLL
        for (int further = 0; further < repack_tile; further += writing.rows_per_pass()) {
            const int row = first_row + writer.row + further;
            const int column = first_column + writer.column;
            if (row >= job.strided.map.rows() || column >= job.pitch) continue;
            arch::store<arch::Space::global>(
                static_cast<T*>(job.packed) + Long{row} * job.pitch + column,
                lds.template load<writing.vector>(writer.row, writer.column, further));
        }
        end_in_order(job.joins_sibling);
    }
};

}  // namespace wavetile::detail
