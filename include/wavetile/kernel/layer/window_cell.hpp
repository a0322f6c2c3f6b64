// A lane's work in the usual pooling: images whose windows are 2 or 3 long on each axis, and for a
// gradient have stride 2. Finding taps at run time would take more instructions than such cheap
// windows leave time for, so here every loop is unrolled.
//
// Forward, a cell is one window. For a gradient it is 2 by 2 pixels, which share the 2 by 2 windows
// that cover them.
#pragma once

#include "wavetile/kernel/layer/run_states.hpp"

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
    WAVETILE_DEVICE int end_source() const {
        return first_source + (is_gradient ? sources : axis.window);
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

/// `Function` is as for `WindowKernel`, with no `Own` inputs. Sources and outputs are numbered in
/// row-major order.
template <class Function>
class WindowCell {
public:
    using Axis = CellAxis<Function::is_gradient>;
    static constexpr int channels = window_channels<Function>;
    static constexpr int sources = Axis::sources * Axis::sources;
    static constexpr int outputs = Axis::outputs * Axis::outputs;

    /// Takes the cell's column and then its row off `index`, which leaves its plane there.
    WAVETILE_DEVICE WindowCell(const SmallWindowJob& job, int& index)
        : function_(job.windows.functor.as<Function>()),
          columns_(job.windows.axes[1], job.cells[1].split_off(index)),
          rows_(job.windows.axes[0], job.cells[0].split_off(index)) {
        WAVETILE_UNROLL
        for (int output = 0; output < outputs; ++output) {
            states_[output].start(function_,
                                  rows_.first_tap() * columns_.axis.window + columns_.first_tap());
        }
    }

    WAVETILE_DEVICE const Axis& rows() const { return rows_; }
    WAVETILE_DEVICE const Axis& columns() const { return columns_; }

    WAVETILE_DEVICE bool has_source(int source) const {
        return rows_.has_source(source / Axis::sources) &&
               columns_.has_source(source % Axis::sources);
    }
    WAVETILE_DEVICE int source_pixel(int source) const {
        return rows_.first_source * columns_.axis.tapped_length + columns_.first_source +
               source_offset(source);
    }
    /// In pixels from the first source.
    WAVETILE_DEVICE int source_offset(int source) const {
        return source / Axis::sources * columns_.axis.tapped_length + source % Axis::sources;
    }
    WAVETILE_DEVICE bool has_output(int output) const {
        return rows_.has_output(output / Axis::outputs) &&
               columns_.has_output(output % Axis::outputs);
    }
    WAVETILE_DEVICE int output_pixel(int output) const {
        return rows_.first_output * columns_.axis.length.divisor + columns_.first_output +
               output_offset(output);
    }
    WAVETILE_DEVICE int output_offset(int output) const {
        return output / Axis::outputs * columns_.axis.length.divisor + output % Axis::outputs;
    }

    WAVETILE_DEVICE void add(int source, const TappedRuns<Function>& runs) {
        WAVETILE_UNROLL
        for (int part = 0; part < RunStates<Function>::parts; ++part) add(source, runs, part);
    }

    /// Every output takes a part before the next is touched, which keeps few elements in registers.
    WAVETILE_DEVICE void add(int source, const TappedRuns<Function>& runs, int part) {
        const int down = source / Axis::sources;
        const int across = source % Axis::sources;
        WAVETILE_UNROLL
        for (int output = 0; output < outputs; ++output) {
            const int row = Axis::tap(down, output / Axis::outputs);
            const int column = Axis::tap(across, output % Axis::outputs);
            if (row > 2 || column > 2) continue;
            const WindowTap tap{
                .pixel = 0,
                .number = row * columns_.axis.window + column,
                .real_elements = rows_.real_elements(down) * columns_.real_elements(across)};
            states_[output].add(function_, tap, runs, part);
        }
    }

    /// One for each channel.
    WAVETILE_DEVICE auto results(int output) const {
        const int taps = rows_.real_elements(0) * columns_.real_elements(0);
        Array<decltype(function_.finish(states_[0][0], taps)), channels> all{};
        WAVETILE_UNROLL
        for (int i = 0; i < channels; ++i) all[i] = function_.finish(states_[output][i], taps);
        return all;
    }

private:
    Function function_;
    Axis columns_;
    Axis rows_;
    Array<RunStates<Function>, outputs> states_;
};

}  // namespace wavetile::detail
