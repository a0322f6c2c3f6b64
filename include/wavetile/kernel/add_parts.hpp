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
    /// What a lane adds up at a time: `width` adjacent columns of `output_vector / width` lines.
    /// The kernel is short, so it is as slow as its longest chain of loads.
    using Sums = Vector<Sum, output_vector>;

    /// A lane's share of its tile's slots. The step is the number of teams.
    struct Slots {
        int first;
        int last;
        int step;
    };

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
        const Slots slots{.first = schedule.first_slot(shared_tile) + team,
                          .last = schedule.last_slot(shared_tile),
                          .step = job.vectors_per_block.quotient(threads)};

        begin_in_order();
        Sums total{};
        WAVETILE_NO_UNROLL
        for (int turn = 0; turn < job.lines_per_lane; ++turn) {
            const int line = first_line + turn;
            if (turn % (output_vector / width) == 0) {
                if (line < lines) {
                    total = add_slots<width>(job, line * job.tile_columns + column, lines - line,
                                             slots);
                }
                if (slots.step > 1) add_teams(total, reinterpret_cast<Sum*>(lds), vectors);
            }
            const Vector<Sum, width> sums = take_line<width>(total);
            if (line < lines && team == 0) writer.write(tile_start + line, [&] { return sums; });
        }
    }

    template <int width>
    WAVETILE_DEVICE static Sums add_slots(const AddPartsJob& job, int offset, int lines_left,
                                          const Slots& slots) {
        constexpr int slots_in_flight = 4;
        const Long slot_size = Long{job.tile_lines} * job.tile_columns;
        const Sum* part = arch::offset_by(static_cast<const Sum*>(job.output.partial_sums),
                                          offset + slots.first * slot_size);
        Sums total{};
        WAVETILE_NO_UNROLL
        for (int first = slots.first; first <= slots.last; first += slots_in_flight * slots.step) {
            Array<Sums, slots_in_flight> loaded{};
            WAVETILE_UNROLL
            for (int i = 0; i < slots_in_flight;
                 ++i, part = arch::offset_by(part, slots.step * slot_size)) {
                if (first + i * slots.step <= slots.last) {
                    loaded[i] = read<width>(part, job.tile_columns, lines_left);
                }
            }
            WAVETILE_UNROLL
            for (int i = 0; i < slots_in_flight; ++i) add_to(total, loaded[i]);
        }
        return total;
    }

    template <int width>
    WAVETILE_DEVICE static Sums read(const Sum* first, int pitch, int lines_left) {
        if constexpr (width == output_vector) {
            return arch::load<arch::Space::global, width>(first);
        } else {
            Sums sums{};
            WAVETILE_UNROLL
            for (int i = 0; i < output_vector; ++i) {
                // The last line stands in for those past it, whose sums are never written.
                const Sum* sum = first + min(i, lines_left - 1) * pitch;
                sums.set(i, arch::load<arch::Space::global, 1>(sum).get(0));
            }
            return sums;
        }
    }

    /// The other lines move up, since registers cannot be indexed at run time.
    template <int width>
    WAVETILE_DEVICE static Vector<Sum, width> take_line(Sums& sums) {
        const Vector<Sum, width> first = sums.template part<width>(0);
        WAVETILE_UNROLL
        for (int line = 1; line < output_vector / width; ++line) {
            sums.set_part(line - 1, sums.template part<width>(line));
        }
        return first;
    }

    /// Leaves the whole in the first `vectors` lanes.
    WAVETILE_DEVICE static void add_teams(Sums& total, Sum* lds, int vectors) {
        const int thread = arch::thread_index();
        arch::store<arch::Space::lds>(lds + thread * output_vector, total);
        arch::block_barrier();
        if (thread >= vectors) return;
        WAVETILE_NO_UNROLL
        for (int other = thread + vectors; other < threads; other += vectors) {
            add_to(total, arch::load<arch::Space::lds, output_vector>(lds + other * output_vector));
        }
    }

    WAVETILE_DEVICE static void add_to(Sums& total, const Sums& part) {
        WAVETILE_UNROLL
        for (int i = 0; i < output_vector; ++i) {
            total.set(i, add_wrapping(total.get(i), part.get(i)));
        }
    }
};

}  // namespace wavetile::detail
