// The window kernel for the usual local response normalisation: sums along one axis, at stride 1,
// that reach at most two pixels each way. A lane takes a cell of adjacent pixels and loads the cell
// on either side too, so each term is worked out once for all of its windows that cover it.
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/window_tap.hpp"

namespace wavetile::detail {

/// `Function` is as for `WindowKernel`, and its state is a sum. If it `runs_along_depth`, a cell is
/// a run of each of its pixels. Otherwise the depth is 1, and a cell is one run.
template <class Function, bool runs_along_depth>
struct LineWindowKernel : LayerKernel<LineWindowJob, layer_threads> {
    using Tapped = typename Function::Tapped;
    using Own = typename Function::Own;
    static constexpr int width = line_window_width;
    static constexpr int cell_pixels = line_cell_pixels(runs_along_depth);
    static constexpr int cell_runs = runs_along_depth ? cell_pixels : 1;
    /// The lane's own cell is the middle one.
    static constexpr int loaded_runs = 3 * cell_runs;

    WAVETILE_DEVICE static void run(const LineWindowJob& given, Byte* /*lds*/) {
        const WindowJob& job = given.windows;
        int index = arch::block_index() * threads + arch::thread_index();
        const bool is_in_grid = index < job.count;
        // A block takes a narrow strip of many cells, so its neighbours' runs are in its own cache.
        const int run_in_strip = runs_along_depth ? given.strip_runs.split_off(index) : 0;
        const int first_pixel = given.cells.split_off(index) * cell_pixels;
        const int strip = runs_along_depth ? given.strips.split_off(index) : 0;
        const int within_pixel = (strip * given.strip_runs.divisor + run_in_strip) * width;
        const int depth = runs_along_depth ? static_cast<int>(job.depth) : 1;
        begin_in_order();
        if (!is_in_grid || within_pixel >= depth) return;

        const auto pixel_of = [&](int run) {
            return first_pixel + (run - cell_runs) * (cell_pixels / cell_runs);
        };
        const auto is_real = [&](int run) {
            return is_within(pixel_of(run), job.axes[1].tapped_length);
        };
        const auto offset_of = [&](int run) {
            return index * job.plane_stride + (pixel_of(run) * depth + within_pixel);
        };

        // Not zeroed, which would cost an instruction for each load. Only real runs are read.
        Array<ElementRuns<width, Tapped>, loaded_runs> tapped;
        Array<ElementRuns<width, Own>, cell_runs> own;
        WAVETILE_UNROLL
        for (int run = 0; run < loaded_runs; ++run) {
            if (!is_real(run)) continue;
            tapped[run].load_packed(job.addresses.begin(), offset_of(run));
            if (run / cell_runs != 1) continue;
            own[run - cell_runs].load_packed(&job.addresses[Tapped::count], offset_of(run));
        }

        const auto function = job.functor.as<Function>();
        const auto term_of = [&](auto... values) { return function.add(0, {}, values...); };
        Array<float, loaded_runs * width> terms{};
        WAVETILE_UNROLL
        for (int i = 0; i < terms.size(); ++i) {
            if (is_real(i / width)) terms[i] = tapped[i / width].call(term_of, i % width);
        }

        WAVETILE_UNROLL
        for (int run = cell_runs; run < 2 * cell_runs; ++run) {
            if (!is_real(run)) continue;
            const auto finish = [&](int i) {
                const float sum = window_sum(given, terms, run * width + i);
                return own[run - cell_runs].call(
                    [&](auto... values) { return function.finish(sum, 0, values...); }, i);
            };
            Array<decltype(finish(0)), width> results{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) results[i] = finish(i);
            store_packed(typename Function::Written{}, results,
                         &job.addresses[Tapped::count + Own::count], offset_of(run));
        }
    }

private:
    WAVETILE_DEVICE static float window_sum(const LineWindowJob& job, const auto& terms,
                                            int middle) {
        float sum = 0;
        WAVETILE_UNROLL
        for (int distance = -line_window_reach; distance <= line_window_reach; ++distance) {
            if (distance < -job.reach_before || distance > job.reach_after) continue;
            sum += terms[middle + distance * (runs_along_depth ? width : 1)];
        }
        return sum;
    }
};

}  // namespace wavetile::detail
