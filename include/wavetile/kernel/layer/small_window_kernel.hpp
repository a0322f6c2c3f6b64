// The usual pooling with channels last. A lane takes a cell, and a run of its channels.
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/window_cell.hpp"

namespace wavetile::detail {

template <class Function>
struct SmallWindowKernel : LayerKernel<SmallWindowJob, layer_threads> {
    using Cell = WindowCell<Function>;
    using Tapped = typename Function::Tapped;
    using Written = typename Function::Written;
    /// It caps the registers, which one lane's many loads would otherwise take too many of.
    static constexpr int blocks_per_unit = 2;
    static constexpr int width = Cell::channels;

    WAVETILE_DEVICE static void run(const SmallWindowJob& given, Byte* /*lds*/) {
        const WindowJob& job = given.windows;
        int index = arch::block_index() * threads + arch::thread_index();
        const bool has_work = index < job.count;
        const int channel = job.runs_per_pixel.narrow.split_off(index) * width;
        Cell cell(given, index);
        const Long plane = index;
        const auto depth = static_cast<int>(job.depth);
        begin_in_order();
        if (!has_work) return;

        const auto origins = offset_origins(Tapped{}, job.addresses.begin(),
                                            plane * job.tapped_plane_stride + channel);
        // Not zeroed, which would cost an instruction for each load. Only real sources are read.
        Array<ElementRuns<width, Tapped>, Cell::sources> runs;
        WAVETILE_UNROLL
        for (int source = 0; source < Cell::sources; ++source) {
            if (!cell.has_source(source)) continue;
            runs[source].load_packed(origins.begin(), cell.source_pixel(source) * depth);
        }
        WAVETILE_UNROLL
        for (int source = 0; source < Cell::sources; ++source) {
            if (cell.has_source(source)) cell.add(source, runs[source]);
        }

        WAVETILE_UNROLL
        for (int output = 0; output < Cell::outputs; ++output) {
            if (!cell.has_output(output)) continue;
            store_packed(Written{}, cell.results(output), &job.addresses[Tapped::count],
                         plane * job.plane_stride + (cell.output_pixel(output) * depth + channel));
        }
    }
};

}  // namespace wavetile::detail
