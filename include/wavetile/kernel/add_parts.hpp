// The kernel that finishes a split reduction: it adds each tile's partial sums in a fixed order,
// and applies the epilogue.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/core/target.hpp"
#include "wavetile/kernel/output_writer.hpp"

namespace wavetile::detail {

/// It takes the tile's size at run time, so one serves all instances.
template <class Extras>
struct AddParts {
    using Arguments = GemmArguments<AddPartsJob, Extras>;
    static constexpr int threads = add_parts_threads;
    static constexpr int lds_bytes = 0;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* /*lds*/) {
        if constexpr (OneOf<typename Extras::OutputView, Affine>) {
            if (arguments.job.output.is_vector) {
                return add<output_vector>(arguments.job, arguments.extras);
            }
        }
        add<1>(arguments.job, arguments.extras);
    }

private:
    using Sum = typename Extras::Sum;

    template <int width>
    WAVETILE_DEVICE static void add(const AddPartsJob& job, const Extras& extras) {
        int shared_tile = arch::block_index();
        int line = job.blocks_per_tile.split_off(shared_tile) * threads + arch::thread_index();
        const int column = job.vectors_per_line.split_off(line) * width;
        if (line >= job.tile_lines) return;

        const Schedule& schedule = job.schedule;
        const TilePosition tile = schedule.order.position(schedule.whole_tiles + shared_tile);
        const ColumnWriter<width, any_shape, Extras> writer(
            job.output, extras, tile.batch,
            (job.is_transposed ? tile.row : tile.column) * job.tile_columns + column);
        writer.write((job.is_transposed ? tile.column : tile.row) * job.tile_lines + line, [&] {
            const Sum* parts =
                static_cast<const Sum*>(job.output.partial_sums) + line * job.tile_columns + column;
            Vector<Sum, width> total{};
            for (int slot = schedule.first_slot(shared_tile);
                 slot <= schedule.last_slot(shared_tile); ++slot) {
                const auto part = arch::load<arch::Space::global, width>(
                    parts + Long{slot} * job.tile_lines * job.tile_columns);
                WAVETILE_UNROLL
                for (int i = 0; i < width; ++i) {
                    total.set(i, add_wrapping(total.get(i), part.get(i)));
                }
            }
            return total;
        });
    }
};

}  // namespace wavetile::detail
