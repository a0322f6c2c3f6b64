// The kernel that copies a result out of the workspace, where it is channels last, into the
// caller's tensor.
#pragma once

#include "wavetile/kernel/repack.hpp"

namespace wavetile::detail {

/// Writing parts of a sector makes the copy half again as slow. So a tile keeps to one run of rows,
/// and each of its columns is moved up to where a sector starts. That is why it reads more rows
/// than it writes.
template <class T, int wave_size>
struct Unpack : RepackKernel<T, unpack_tile_rows(sizeof(T)), wave_size> {
    using Lds = typename RepackKernel<T, unpack_tile_rows(sizeof(T)), wave_size>::Lds;

    WAVETILE_DEVICE static void run(const RepackJob& job, Byte* memory) {
        Corner corner{.run = arch::block_index()};
        corner.column = job.tiles_across.split_off(corner.run) * repack_tile;
        corner.row = job.tiles_per_run.split_off(corner.run) * repack_tile - margin;
        const Lds lds(memory);
        begin_in_order();
        read_tile(job, corner, lds);
        arch::block_barrier();
        write_tile(job, corner, lds);
    }

private:
    static constexpr int vector = widest_access_bytes / sizeof(T);
    static constexpr int vectors_per_side = repack_tile / vector;
    static constexpr int margin = Lds::rows - repack_tile;

    struct Corner {
        int run;
        /// Within the run.
        int row;
        int column;
    };

    WAVETILE_DEVICE static int run_length(const RepackJob& job) {
        return job.strided.map.sides[row_side].indexer.run;
    }

    /// Lanes read rows that are a vector apart, and this puts those in different banks.
    WAVETILE_DEVICE static int lds_row(Word row) {
        return static_cast<int>(row % vector * (Lds::rows / vector) + row / vector);
    }

    WAVETILE_DEVICE static void read_tile(const RepackJob& job, const Corner& corner,
                                          const Lds& lds) {
        constexpr int passes = ceil_div<int>(Lds::rows * vectors_per_side, repack_threads);
        const int column = arch::thread_index() % vectors_per_side * vector;
        const auto row = [](int pass) {
            return (pass * repack_threads + arch::thread_index()) / vectors_per_side;
        };
        Array<Vector<T, vector>, passes> loads{};
        WAVETILE_UNROLL
        for (int pass = 0; pass < passes; ++pass) {
            const int row_in_run = corner.row + row(pass);
            if (row(pass) >= Lds::rows || !is_within(row_in_run, run_length(job)) ||
                corner.column + column >= job.pitch) {
                continue;
            }
            loads[pass] = arch::load<arch::Space::global, vector>(
                static_cast<const T*>(job.packed) +
                Long{corner.run * run_length(job) + row_in_run} * job.pitch + corner.column +
                column);
        }
        WAVETILE_UNROLL
        for (int pass = 0; pass < passes; ++pass) {
            if (row(pass) < Lds::rows) lds.store(loads[pass], lds_row(row(pass)), column);
        }
    }

    WAVETILE_DEVICE static void write_tile(const RepackJob& job, const Corner& corner,
                                           const Lds& lds) {
        const MatrixMap& map = job.strided.map;
        const auto place =
            map.place<UnsignedLong, repack_shape, batch_side>(0) +
            map.place<UnsignedLong, repack_shape, row_side>(corner.run * run_length(job));
        T* first =
            arch::offset_by(static_cast<T*>(const_cast<void*>(job.strided.data)), place.offset);
        WAVETILE_UNROLL
        for (int pass = 0; pass < repack_tile * vectors_per_side; pass += repack_threads) {
            const int column = (pass + arch::thread_index()) / vectors_per_side;
            if (corner.column + column >= map.columns()) continue;
            T* run = arch::offset_by(first,
                                     (corner.column + column) * map.sides[column_side].strides[0]);
            const auto into_sector =
                static_cast<int>(reinterpret_cast<UnsignedLong>(run) / sizeof(T) % margin);
            const int row = margin - into_sector + arch::thread_index() % vectors_per_side * vector;
            Vector<T, vector> elements{};
            WAVETILE_UNROLL
            for (int i = 0; i < vector; ++i) {
                elements.set(i, lds.template load<1>(lds_row(row + i), column).get(0));
            }
            write(job, elements, run, corner.row + row);
        }
    }

    /// Leaves out those that are not in the run.
    WAVETILE_DEVICE static void write(const RepackJob& job, const Vector<T, vector>& elements,
                                      T* run, int row) {
        const Long stride = job.strided.map.sides[row_side].strides[0];
        if (stride == 1 && row >= 0 && row + vector <= run_length(job)) {
            arch::store<arch::Space::global>(run + row, elements);
            return;
        }
        WAVETILE_UNROLL
        for (int i = 0; i < vector; ++i) {
            if (!is_within(row + i, run_length(job))) continue;
            Vector<T, 1> element{};
            element.set(0, elements.get(i));
            arch::store<arch::Space::global>(run + (row + i) * stride, element);
        }
    }
};

}  // namespace wavetile::detail
