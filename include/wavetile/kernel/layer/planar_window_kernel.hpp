// The usual pooling with channels first. There a cell's pixels are too few for a wide access, and
// seldom aligned for one, so they pass through LDS.
//
// The planes are cut into equal pieces, and a lane takes the same cell of each, which shares the
// work of finding its taps. A block takes consecutive rows of cells, of one plane or of several. So
// in each piece it reads one range of elements, and writes one.
#pragma once

#include "wavetile/arch/nan_probe.hpp"
#include "wavetile/kernel/layer/interleaved_ranges.hpp"
#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/window_cell.hpp"

namespace wavetile::detail {

template <class Function>
struct PlanarWindowKernel
    : LayerKernel<SmallWindowJob, planar_threads, PlanarLayout<Function>::lds_bytes> {
    using Layout = PlanarLayout<Function>;
    using Cell = WindowCell<Function>;
    using Tapped = typename Function::Tapped;
    static constexpr int pieces = Cell::channels;
    static constexpr int fetched_bytes = sizes_of(Tapped{}).sum * pieces;
    /// As many as fit Hopper's LDS, unless their lanes would lack registers for what they fetch.
    static constexpr int blocks_per_unit =
        min(210 * 1024 / Layout::lds_bytes, fetched_bytes > 32 ? 3 : 7);
    using Sources = InterleavedRanges<pieces, Layout::tapped_capacity, Tapped>;
    using Results = InterleavedRanges<pieces, Layout::written_capacity, typename Function::Written>;

    WAVETILE_DEVICE static void run(const SmallWindowJob& given, Byte* lds) {
        const WindowJob& job = given.windows;
        const auto piece_planes = static_cast<int>(job.planes / pieces);
        const int first_row = arch::block_index() * given.rows_per_block;
        const int end_row =
            min(first_row + given.rows_per_block, piece_planes * given.cells[0].divisor);
        int first_plane = first_row;
        int last_plane = end_row - 1;
        const typename Cell::Axis top(job.axes[0], given.cells[0].split_off(first_plane));
        const typename Cell::Axis bottom(job.axes[0], given.cells[0].split_off(last_plane));

        const auto band = [&](int rows, int columns, int from_row, int to_row) {
            const int pixels = rows * columns;
            const int first = min(max(from_row, 0), rows) * columns;
            const int end = min(max(to_row, 0), rows) * columns;
            const SpacedRanges ranges{.first = Long{first_plane} * pixels + first,
                                      .distance = Long{piece_planes} * pixels,
                                      .length = (last_plane - first_plane) * pixels + end - first};
            return Band{ranges, arch::fresh(pixels),
                        arch::fresh(ranges.first_place(pieces) - first)};
        };
        const Band tapped = band(job.axes[0].tapped_length, job.axes[1].tapped_length,
                                 top.first_source, bottom.end_source());
        const Sources sources(lds, job.addresses.begin(), tapped.ranges);
        begin_in_order();
        sources.fetch();
        const Band written = band(job.axes[0].length.divisor, job.axes[1].length.divisor,
                                  top.first_output, bottom.first_output + Cell::Axis::outputs);
        const Results results(lds + Layout::tapped_bytes, &job.addresses[Tapped::count],
                              written.ranges);
        arch::block_barrier();

        const Block block{given, first_plane, tapped, written, sources, results};
        const int columns = given.cells[1].divisor;
        WAVETILE_NO_UNROLL
        for (int index = first_row * columns + arch::thread_index(); index < end_row * columns;
             index += planar_threads) {
            if constexpr (requires { typename Function::ForNumbers; }) {
                if (run_cell<typename Function::ForNumbers>(block, index)) continue;
            }
            run_cell<Function>(block, index);
        }
        arch::block_barrier();
        results.send();
    }

private:
    /// From a row of a block's first plane to a row of its last.
    struct Band {
        SpacedRanges ranges;
        int plane_pixels;
        int first_origin;

        /// The place that pixel 0 of one of the block's planes would have.
        WAVETILE_DEVICE int origin_of(int plane) const {
            return first_origin + plane * plane_pixels;
        }
    };

    struct Block {
        const SmallWindowJob& job;
        int first_plane;
        const Band& tapped;
        const Band& written;
        const Sources& sources;
        const Results& results;
    };

    /// nvcc would otherwise work out each slot from the start, in four times the instructions.
    WAVETILE_DEVICE static int slot_near(int first_place, int offset) {
        return arch::fresh(padded_slot(first_place + offset));
    }

    /// `Used` is the function, or its form for numbers. That gives up, and returns false, if the
    /// cell may have a NaN.
    template <class Used>
    WAVETILE_DEVICE static bool run_cell(const Block& block, int index) {
        constexpr bool is_for_numbers = !OneOf<Used, Function>;
        int plane = arch::fresh(index);
        WindowCell<Used> cell(block.job, plane);
        plane -= block.first_plane;
        const int first = arch::fresh(block.tapped.origin_of(plane) + cell.source_pixel(0));
        arch::NanProbe<typename decltype(TappedRuns<Function>::first.vector)::Element> probe;
        WAVETILE_UNROLL
        for (int row = 0; row < Cell::Axis::sources; ++row) {
            if (!cell.rows().has_source(row)) continue;
            WAVETILE_UNROLL
            for (int column = 0; column < Cell::Axis::sources; ++column) {
                if (!cell.columns().has_source(column)) continue;
                const int source = row * Cell::Axis::sources + column;
                TappedRuns<Function> runs{};
                block.sources.get(runs, slot_near(first, cell.source_offset(source)));
                cell.add(source, runs);
                if constexpr (is_for_numbers) probe.add(runs.first.vector);
            }
        }
        if (is_for_numbers && probe.may_have_met_one()) return false;
        put_results(cell, block.results, block.written.origin_of(plane));
        return true;
    }

    WAVETILE_DEVICE static void put_results(const auto& cell, const Results& results, int origin) {
        const int first = arch::fresh(origin + cell.output_pixel(0));
        WAVETILE_UNROLL
        for (int output = 0; output < Cell::outputs; ++output) {
            if (!cell.has_output(output)) continue;
            results.put(slot_near(first, cell.output_offset(output)), cell.results(output));
        }
    }
};

}  // namespace wavetile::detail
