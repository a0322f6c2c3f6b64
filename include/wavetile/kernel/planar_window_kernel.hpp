// The usual pooling with channels first. There a cell's pixels are too few for a wide access, and
// seldom aligned for one, so they pass through LDS.
//
// The planes are cut into equal pieces, and a lane takes the same cell of each, which shares the
// work of finding its taps. A block takes consecutive rows of cells, of one plane or of several. So
// in each piece it reads one range of elements, and writes one.
#pragma once

#include "wavetile/kernel/layer_kernel.hpp"
#include "wavetile/kernel/staged_ranges.hpp"
#include "wavetile/kernel/window_cell.hpp"

namespace wavetile::detail {

template <class Function>
struct PlanarWindowKernel
    : LayerKernel<SmallWindowJob, layer_threads, PlanarStage<Function>::lds_bytes> {
    using Stage = PlanarStage<Function>;
    using Cell = WindowCell<Function>;
    using Tapped = typename Function::Tapped;
    /// Other blocks must compute while one waits for its loads.
    static constexpr int blocks_per_unit = 5;
    static constexpr int pieces = Cell::channels;
    using Sources = StagedRanges<pieces, Stage::tapped_capacity, Tapped>;
    using Results = StagedRanges<pieces, Stage::written_capacity, typename Function::Written>;

    WAVETILE_DEVICE static void run(const SmallWindowJob& given, Byte* lds) {
        const WindowJob& job = given.windows;
        const auto piece_planes = static_cast<int>(job.planes / pieces);
        const int first_row = arch::block_index() * given.rows_a_block;
        const int end_row =
            min(first_row + given.rows_a_block, piece_planes * given.cells[0].divisor);
        int first_plane = first_row;
        int last_plane = end_row - 1;
        const typename Cell::Axis top(job.axes[0], given.cells[0].split_off(first_plane));
        const typename Cell::Axis bottom(job.axes[0], given.cells[0].split_off(last_plane));

        const Band tapped(job.axes[0].tapped_length, job.axes[1].tapped_length, top.first_source,
                          bottom.end_source());
        const Band written(job.axes[0].length.divisor, job.axes[1].length.divisor, top.first_output,
                           bottom.first_output + Cell::Axis::outputs);
        const Sources sources(lds, job.addresses.begin(),
                              tapped.ranges(first_plane, last_plane, piece_planes));
        const Results results(lds + Stage::tapped_bytes, &job.addresses[Tapped::count],
                              written.ranges(first_plane, last_plane, piece_planes));
        begin_in_order(false);
        sources.fetch();

        int index = first_row * given.cells[1].divisor + arch::thread_index();
        const bool has_work = index < end_row * given.cells[1].divisor;
        Cell cell(given, index);
        const int plane = index - first_plane;
        arch::block_barrier();
        if (has_work) {
            add_sources(cell, sources, tapped.origin_of(plane));
            put_results(cell, results, written.origin_of(plane));
        }
        arch::block_barrier();
        results.send();
    }

private:
    /// From a row of a block's first plane to a row of its last.
    class Band {
    public:
        WAVETILE_DEVICE Band(int rows, int columns, int first_row, int end_row)
            : pixels_(rows * columns),
              first_(min(max(first_row, 0), rows) * columns),
              end_(min(max(end_row, 0), rows) * columns) {}

        WAVETILE_DEVICE SpacedRanges ranges(int first_plane, int last_plane,
                                            int piece_planes) const {
            return {.first = Long{first_plane} * pixels_ + first_,
                    .distance = Long{piece_planes} * pixels_,
                    .length = origin_of(last_plane - first_plane) + end_};
        }

        /// Where pixel 0 of one of the block's planes would be in a range.
        WAVETILE_DEVICE int origin_of(int plane) const { return plane * pixels_ - first_; }

    private:
        int pixels_;
        int first_;
        int end_;
    };

    WAVETILE_DEVICE static void add_sources(Cell& cell, const Sources& sources, int origin) {
        constexpr int across = Cell::Axis::sources;
        WAVETILE_UNROLL
        for (int first = 0; first < Cell::sources; first += across) {
            // One address then serves the whole row, in every piece.
            const int row = arch::fresh(origin + cell.source_pixel(first));
            WAVETILE_UNROLL
            for (int column = 0; column < across; ++column) {
                if (!cell.has_source(first + column)) continue;
                TappedRuns<Function> runs{};
                sources.gather(runs, row + column);
                cell.add(first + column, runs);
            }
        }
    }

    WAVETILE_DEVICE static void put_results(const Cell& cell, const Results& results, int origin) {
        WAVETILE_UNROLL
        for (int output = 0; output < Cell::outputs; ++output) {
            if (!cell.has_output(output)) continue;
            WAVETILE_UNROLL
            for (int piece = 0; piece < pieces; ++piece) {
                results.put(piece, origin + cell.output_pixel(output), cell.result(output, piece));
            }
        }
    }
};

}  // namespace wavetile::detail
