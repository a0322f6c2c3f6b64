// The kernel that finishes a split reduction: it adds each tile's partial sums in a fixed order,
// and applies the epilogue.
#pragma once

#include "wavetile/core/target.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/output_writer.hpp"

namespace wavetile::detail {

/// It takes the tile's size at run time, so one serves all instances.
template <class Extras>
struct AddParts {
    using Arguments = GemmArguments<AddPartsJob, Extras>;
    static constexpr int threads = add_parts_threads;
    static constexpr int lds_bytes = add_parts_lds_bytes(sizeof(typename Extras::Sum));
    static constexpr bool starts_early = true;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* lds) {
        if constexpr (OneOf<typename Extras::OutputView, Affine>) {
            if (arguments.job.output.is_vector) {
                return add<output_vector>(arguments.job, arguments.extras, lds);
            }
        }
        add<1>(arguments.job, arguments.extras, lds);
    }

private:
    using Sum = typename Extras::Sum;

    template <int width>
    WAVETILE_DEVICE static void add(const AddPartsJob& job, const Extras& extras, Byte* lds) {
        const int vectors = job.vectors_per_block.divisor;
        int team = arch::thread_index();
        const int vector = job.vectors_per_block.split_off(team);
        int shared_tile = arch::block_index();
        int first_line = job.blocks_per_tile.split_off(shared_tile) * vectors + vector;
        const int column = job.vectors_per_line.split_off(first_line) * width;
        first_line *= job.lines_per_lane;

        const Schedule& schedule = job.schedule;
        const TilePosition tile = schedule.order.position(schedule.whole_tiles + shared_tile);
        const int output_column =
            (job.is_transposed ? tile.row : tile.column) * job.tile_columns + column;
        const ColumnWriter<width, any_shape, Extras> writer(job.output, extras, tile.batch,
                                                            output_column);
        const int tile_start = (job.is_transposed ? tile.column : tile.row) * job.tile_lines;
        const int lines = output_column < job.output.map.columns()
                              ? min(job.tile_lines, job.output.map.rows() - tile_start)
                              : 0;
        const int first_slot = schedule.first_slot(shared_tile) + team;
        const int last_slot = schedule.last_slot(shared_tile);
        const int teams = job.vectors_per_block.quotient(threads);

        begin_in_order();
        WAVETILE_NO_UNROLL
        for (int line = first_line; line < first_line + job.lines_per_lane; ++line) {
            Vector<Sum, width> total{};
            if (line < lines) {
                total = add_slots<width>(job, line * job.tile_columns + column, first_slot,
                                         last_slot, teams);
            }
            if (teams > 1) add_teams(total, reinterpret_cast<Sum*>(lds), vectors);
            if (line < lines && team == 0) writer.write(tile_start + line, [&] { return total; });
        }
    }

    template <int width>
    WAVETILE_DEVICE static Vector<Sum, width> add_slots(const AddPartsJob& job, int offset,
                                                        int first, int last, int step) {
        // The kernel is short, so it is as slow as its longest chain of loads.
        constexpr int loads_in_flight = 4;
        const Long slot_size = Long{job.tile_lines} * job.tile_columns;
        const Sum* part = arch::offset_by(static_cast<const Sum*>(job.output.partial_sums),
                                          offset + first * slot_size);
        Vector<Sum, width> total{};
        WAVETILE_NO_UNROLL
        for (; first <= last; first += loads_in_flight * step) {
            Array<Vector<Sum, width>, loads_in_flight> loaded{};
            WAVETILE_UNROLL
            for (int i = 0; i < loads_in_flight;
                 ++i, part = arch::offset_by(part, step * slot_size)) {
                if (first + i * step <= last) {
                    loaded[i] = arch::load<arch::Space::global, width>(part);
                }
            }
            WAVETILE_UNROLL
            for (int i = 0; i < loads_in_flight; ++i) add_to(total, loaded[i]);
        }
        return total;
    }

    /// Leaves the whole in the first `vectors` lanes.
    template <int width>
    WAVETILE_DEVICE static void add_teams(Vector<Sum, width>& total, Sum* lds, int vectors) {
        const int thread = arch::thread_index();
        arch::store<arch::Space::lds>(lds + thread * width, total);
        arch::block_barrier();
        if (thread >= vectors) return;
        WAVETILE_NO_UNROLL
        for (int other = thread + vectors; other < threads; other += vectors) {
            add_to(total, arch::load<arch::Space::lds, width>(lds + other * width));
        }
    }

    template <int width>
    WAVETILE_DEVICE static void add_to(Vector<Sum, width>& total, const Vector<Sum, width>& part) {
        WAVETILE_UNROLL
        for (int i = 0; i < width; ++i) total.set(i, add_wrapping(total.get(i), part.get(i)));
    }
};

}  // namespace wavetile::detail
