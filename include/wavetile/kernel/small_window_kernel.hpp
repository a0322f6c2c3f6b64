// The window kernel for the usual pooling: images whose windows are 2 or 3 long on each axis, and
// for a gradient have stride 2. Finding taps at run time would take more instructions than such
// cheap windows leave time for, so here every loop is unrolled.
//
// A lane takes a cell. Forward that is one window. For a gradient it is 2 by 2 pixels, which share
// the 2 by 2 windows that cover them.
#pragma once

#include "wavetile/kernel/layer_kernel.hpp"
#include "wavetile/kernel/window_tap.hpp"

namespace wavetile::detail {

/// A cell's place on one axis. Its sources are in the tensors that the taps read.
template <bool is_gradient>
struct CellAxis {
    static constexpr int sources = is_gradient ? 2 : 3;
    static constexpr int outputs = is_gradient ? 2 : 1;

    WAVETILE_DEVICE CellAxis(const WindowAxis& given, int cell)
        : axis(given),
          first_source(is_gradient ? cell - 1 : cell * given.stride.divisor - given.pad_before),
          first_output(is_gradient ? 2 * cell - given.pad_before : cell) {}

    /// The earlier of a gradient's two windows reaches the cell only with its third tap.
    WAVETILE_DEVICE static constexpr int tap(int source, int output) {
        return is_gradient ? output + 2 * (1 - source) : source;
    }
    WAVETILE_DEVICE bool has_source(int source) const {
        return (tap(source, 0) < 2 || axis.window > 2) &&
               is_within(first_source + source, axis.tapped_length);
    }
    WAVETILE_DEVICE bool has_output(int output) const {
        return !is_gradient || is_within(first_output + output, axis.length.divisor);
    }
    WAVETILE_DEVICE int first_tap() const { return max(-first_source, 0); }

    /// Of the cell's own window, or for a gradient of a source's.
    WAVETILE_DEVICE int real_elements(int source) const {
        const int start =
            is_gradient ? 2 * (first_source + source) - axis.pad_before : first_source;
        const int length = is_gradient ? axis.length.divisor : axis.tapped_length;
        return min(start + axis.window, length) - max(start, 0);
    }

    const WindowAxis& axis;
    int first_source;
    int first_output;
};

/// `Function` is as for `WindowKernel`, with no `Own` inputs. Unless it `runs_along_depth`, the
/// depth is 1 and the planes are a whole number of lanes' shares.
template <class Function, bool runs_along_depth>
struct SmallWindowKernel : LayerKernel<SmallWindowJob, layer_threads> {
    using Axis = CellAxis<Function::is_gradient>;
    using Tapped = typename Function::Tapped;
    using Written = typename Function::Written;
    /// It caps the registers, which one lane's many loads would otherwise take too many of.
    static constexpr int blocks_per_unit = 2;
    static constexpr int channels = window_channels<Function>;
    static constexpr int width = runs_along_depth ? channels : 1;
    static constexpr int pieces = channels / width;
    static constexpr int sources = Axis::sources * Axis::sources;
    static constexpr int outputs = Axis::outputs * Axis::outputs;

    WAVETILE_DEVICE static void run(const SmallWindowJob& given, Byte* /*lds*/) {
        const WindowJob& job = given.windows;
        int index = arch::block_index() * threads + arch::thread_index();
        const bool has_work = index < job.count;
        const int channel = runs_along_depth ? job.runs_a_pixel.narrow.split_off(index) * width : 0;
        const Axis columns(job.axes[1], given.cells[1].split_off(index));
        const Axis rows(job.axes[0], given.cells[0].split_off(index));
        const Long plane = Long{index} * pieces;
        const int depth = runs_along_depth ? static_cast<int>(job.depth) : 1;
        begin_in_order(false);
        if (!has_work) return;

        const auto is_real = [&](int source) {
            return rows.has_source(source / Axis::sources) &&
                   columns.has_source(source % Axis::sources);
        };
        // Not zeroed, which would cost an instruction for each load. Only real sources are read.
        Array<Array<ElementRuns<width, Tapped>, pieces>, sources> runs;
        WAVETILE_UNROLL
        for (int down = 0; down < Axis::sources; ++down) {
            const int pixel =
                (rows.first_source + down) * columns.axis.tapped_length + columns.first_source;
            auto origins =
                offset_origins(Tapped{}, job.addresses.begin(),
                               plane * job.tapped_plane_stride + (pixel * depth + channel));
            WAVETILE_UNROLL
            for (int piece = 0; piece < pieces; ++piece) {
                WAVETILE_UNROLL
                for (int across = 0; across < Axis::sources; ++across) {
                    const int source = down * Axis::sources + across;
                    if (is_real(source)) {
                        runs[source][piece].load_packed(origins.begin(), across * depth);
                    }
                }
                origins = offset_origins(Tapped{}, origins.begin(), job.tapped_plane_stride);
            }
        }

        const auto function = job.functor.as<Function>();
        const auto start =
            function.start(rows.first_tap() * columns.axis.window + columns.first_tap());
        using States = Array<decltype(function.start(0)), channels>;
        auto states = Array<States, outputs>::filled(States::filled(start));
        WAVETILE_UNROLL
        for (int source = 0; source < sources; ++source) {
            if (is_real(source)) add_source(function, rows, columns, source, runs[source], states);
        }

        const int taps = rows.real_elements(0) * columns.real_elements(0);
        const Long* const tensors = &job.addresses[Tapped::count];
        WAVETILE_UNROLL
        for (int output = 0; output < outputs; ++output) {
            const int down = output / Axis::outputs;
            const int across = output % Axis::outputs;
            if (!rows.has_output(down) || !columns.has_output(across)) continue;
            const int pixel = (rows.first_output + down) * columns.axis.length.divisor +
                              columns.first_output + across;
            auto origins = offset_origins(Written{}, tensors,
                                          plane * job.plane_stride + (pixel * depth + channel));
            WAVETILE_UNROLL
            for (int piece = 0; piece < pieces; ++piece) {
                Array<decltype(function.finish(start, 0)), width> results{};
                WAVETILE_UNROLL
                for (int i = 0; i < width; ++i) {
                    results[i] = function.finish(states[output][piece * width + i], taps);
                }
                store_runs(Written{}, results, [&](int tensor, int /*bytes*/) {
                    return RunDestination{origins[tensor], tensor == 0 || tensors[tensor] != 0};
                });
                origins = offset_origins(Written{}, origins.begin(), job.plane_stride);
            }
        }
    }

    WAVETILE_DEVICE static void add_source(const Function& function, const Axis& rows,
                                           const Axis& columns, int source, const auto& runs,
                                           auto& states) {
        const int down = source / Axis::sources;
        const int across = source % Axis::sources;
        WAVETILE_UNROLL
        for (int output = 0; output < outputs; ++output) {
            const int row = Axis::tap(down, output / Axis::outputs);
            const int column = Axis::tap(across, output % Axis::outputs);
            if (row > 2 || column > 2) continue;
            const WindowTap tap{
                .pixel = 0,
                .number = row * columns.axis.window + column,
                .real_elements = rows.real_elements(down) * columns.real_elements(across)};
            WAVETILE_UNROLL
            for (int i = 0; i < channels; ++i) {
                auto& state = states[output][i];
                state = runs[i / width].call(
                    [&](auto... tapped) { return function.add(state, tap, tapped...); }, i % width);
            }
        }
    }
};

}  // namespace wavetile::detail
