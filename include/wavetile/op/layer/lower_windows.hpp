// Turns work on windows into a launch.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/kernel/layer/window_tap.hpp"
#include "wavetile/op/layer/layer_binding.hpp"

namespace wavetile::detail {

/// The forward pass's windows, over tensors that are packed as planes, pixels, depth.
struct Windows {
    struct Axis {
        Long input = 1;
        Long output = 1;
        Long window = 1;
        Long stride = 1;
        Long pad_before = 0;
    };

    Long planes;
    Long depth;
    Array<Axis, 3> axes;

    /// Windows on the pixels of each channel. Its axes are yet to be set.
    static Windows on_images(Long batch, Long channels, ChannelOrder order) {
        const bool is_deep = order == ChannelOrder::channels_last;
        return {is_deep ? batch : batch * channels, is_deep ? channels : 1, {}};
    }
};

/// The kernels that unroll the usual windows. A function has those of pooling or those of lines.
enum class Unrolled { nothing, pooling, lines };

struct WindowFunctionFacts {
    int rank;
    int channels;
    bool is_gradient;
    Unrolled unrolled;
};

struct WindowVariant {
    bool runs_along_depth;
    bool is_unrolled;
};

/// The unrolled kernels count in 32 bits, and need room for the offsets of taps in the padding.
inline bool fits_32_bits(const WindowJob& job) {
    return max(job.plane_stride, job.tapped_plane_stride) <= int_max / 16 &&
           job.count <= int_max / 2;
}

/// Whether every tensor starts where a run of so many elements may.
inline bool are_aligned(const BoundTensors& tensors, int width) {
    for (int i = 0; i < tensors.count; ++i) {
        const int alignment = min(width * tensors[i].bytes, widest_access_bytes);
        if (tensors[i].address() % alignment != 0) return false;
    }
    return true;
}

/// How many rows of cells `PlanarWindowKernel` has lanes and LDS for; perhaps none.
inline int planar_rows(const SmallWindowJob& job, bool is_gradient) {
    const WindowAxis& down = job.windows.axes[0];
    const WindowAxis& across = job.windows.axes[1];
    const Long cells = job.cells[0].divisor;
    const Long step = is_gradient ? 1 : down.stride.divisor;
    const Long between_planes = max<Long>(down.tapped_length - cells * step, 0);
    const auto tapped_rows = [&](Long rows) {
        return (rows - 1) * step + (is_gradient ? 2 : down.window) +
               ceil_div(rows - 1, cells) * between_planes;
    };
    int rows = planar_cells / job.cells[1].divisor;
    while (rows > 0 && tapped_rows(rows) * across.tapped_length + planar_overhang >
                           planar_tapped_capacity(is_gradient)) {
        --rows;
    }
    return rows;
}

/// Nothing if neither `SmallWindowKernel` nor `PlanarWindowKernel` can take it.
inline std::optional<SmallWindowJob> as_small(const WindowJob& job,
                                              const WindowFunctionFacts& function,
                                              const BoundTensors& tensors, bool runs_along_depth) {
    if (function.unrolled != Unrolled::pooling) return std::nullopt;
    SmallWindowJob small{job, {}, 0};
    for (int i = 0; i < 2; ++i) {
        const WindowAxis& axis = job.axes[i];
        if (axis.window < 2 || axis.window > 3) return std::nullopt;
        if (function.is_gradient && axis.stride.divisor != 2) return std::nullopt;
        const int length = axis.length.divisor;
        const int cells = function.is_gradient ? ceil_div(length + axis.pad_before, 2) : length;
        small.cells[i] = FastDivisor::of(cells);
        small.windows.count = small.windows.count / length * cells;
    }
    if (!fits_32_bits(small.windows)) return std::nullopt;
    if (runs_along_depth) return small;
    if (job.depth > 1 || job.planes % function.channels != 0) return std::nullopt;
    // Each piece must start on a run.
    const Long piece_planes = job.planes / function.channels;
    if (!are_aligned(tensors, function.channels) ||
        piece_planes * job.plane_stride % function.channels != 0 ||
        piece_planes * job.tapped_plane_stride % function.channels != 0) {
        return std::nullopt;
    }
    small.rows_per_block = planar_rows(small, function.is_gradient);
    if (small.rows_per_block == 0) return std::nullopt;
    return small;
}

/// Nothing if `LineWindowKernel` cannot take it.
inline std::optional<LineWindowJob> as_lines(const WindowJob& job,
                                             const WindowFunctionFacts& function,
                                             const BoundTensors& tensors) {
    const WindowAxis& line = job.axes[1];
    const bool runs_along_depth = job.depth > 1;
    const int pad_after = line.window - 1 - line.pad_before;
    if (function.unrolled != Unrolled::lines || job.pixels.divisor != line.tapped_length ||
        max(line.pad_before, pad_after) > line_window_reach || !fits_32_bits(job) ||
        (runs_along_depth ? job.depth : line.tapped_length) % line_window_width != 0 ||
        !are_aligned(tensors, line_window_width)) {
        return std::nullopt;
    }
    const int cells = ceil_div(line.tapped_length, line_cell_pixels(runs_along_depth));
    const int runs = ceil_div(static_cast<int>(job.depth), line_window_width);
    const int strip_runs = min(runs, 32);
    const int strips = ceil_div(runs, strip_runs);
    LineWindowJob lines{.windows = job,
                        .cells = FastDivisor::of(cells),
                        .strip_runs = FastDivisor::of(strip_runs),
                        .strips = FastDivisor::of(strips),
                        .reach_before = function.is_gradient ? pad_after : line.pad_before,
                        .reach_after = function.is_gradient ? line.pad_before : pad_after};
    lines.windows.count = job.planes * strips * cells * strip_runs;
    if (!fits_32_bits(lines.windows)) return std::nullopt;
    return lines;
}

WAVETILE_NOINLINE inline Status launch_windows(
    const Windows& windows, const WindowFunctionFacts& function, const BoundTensors& tensors,
    const FunctorWords& functor, FunctionRef<Result<KernelEntry>(WindowVariant)> kernels,
    Stream stream) {
    WAVETILE_TRY(backend::current_device().status());
    WAVETILE_TRY(tensors.check_pointers());
    if (tensors[0].shape.size() == 0) return {};

    WindowJob job{};
    job.functor = functor;
    job.planes = windows.planes;
    job.depth = windows.depth;
    Long pixels = 1;
    job.tapped_plane_stride = windows.depth;
    for (int i = 0; i < function.rank; ++i) {
        const Windows::Axis& given = windows.axes[i];
        WindowAxis& axis = job.axes[i];
        axis.length =
            FastDivisor::of(static_cast<int>(function.is_gradient ? given.input : given.output));
        axis.tapped_length = static_cast<int>(function.is_gradient ? given.output : given.input);
        axis.window = static_cast<int>(given.window);
        axis.stride = FastDivisor::of(static_cast<int>(given.stride));
        axis.pad_before = static_cast<int>(given.pad_before);
        pixels *= axis.length.divisor;
        job.tapped_plane_stride *= axis.tapped_length;
    }
    job.pixels = LongDivisor::of(pixels);
    job.plane_stride = pixels * windows.depth;

    for (int i = 0; i < tensors.count; ++i) job.addresses[i] = tensors[i].address();
    const bool runs_along_depth =
        windows.depth % function.channels == 0 && are_aligned(tensors, function.channels);
    job.runs_per_pixel =
        LongDivisor::of(windows.depth / (runs_along_depth ? function.channels : 1));
    job.count = job.runs_per_pixel.divisor * pixels *
                ceil_div<Long>(windows.planes, runs_along_depth ? 1 : function.channels);

    if (const auto small = as_small(job, function, tensors, runs_along_depth)) {
        const Long cells_per_block =
            runs_along_depth ? layer_threads : small->rows_per_block * small->cells[1].divisor;
        return launch_layer(kernels({runs_along_depth, /*is_unrolled=*/true}), &*small,
                            ceil_div(small->windows.count, cells_per_block), stream);
    }
    if (const auto lines = as_lines(job, function, tensors)) {
        return launch_layer(kernels({windows.depth > 1, /*is_unrolled=*/true}), &*lines,
                            ceil_div<Long>(lines->windows.count, layer_threads), stream);
    }
    return launch_layer(kernels({runs_along_depth, /*is_unrolled=*/false}), &job,
                        ceil_div<Long>(job.count, layer_threads), stream);
}

/// The tensors are in the order of the function's lists.
template <class Kernels, int rank, class Function>
Status run_windows(const Function& function, const Windows& windows, const BoundTensors& tensors,
                   Stream stream) {
    constexpr Unrolled unrolled = rank != 2                  ? Unrolled::nothing
                                  : Function::Own::count > 0 ? Unrolled::lines
                                                             : Unrolled::pooling;
    const auto kernels = [](WindowVariant variant) {
        if constexpr (unrolled == Unrolled::pooling) {
            if (variant.is_unrolled) {
                return variant.runs_along_depth
                           ? plain_entry<Kernels, SmallWindowKernel<Function>>()
                           : Kernels::template entry<PlanarWindowKernel<Function>, planar_threads,
                                                     PlanarLayout<Function>::lds_bytes>();
            }
        } else if constexpr (unrolled == Unrolled::lines) {
            if (variant.is_unrolled) {
                return variant.runs_along_depth
                           ? plain_entry<Kernels, LineWindowKernel<Function, true>>()
                           : plain_entry<Kernels, LineWindowKernel<Function, false>>();
            }
        }
        return variant.runs_along_depth
                   ? plain_entry<Kernels, WindowKernel<Function, rank, true>>()
                   : plain_entry<Kernels, WindowKernel<Function, rank, false>>();
    };
    return launch_windows(windows,
                          {rank, window_channels<Function>, Function::is_gradient, unrolled},
                          tensors, words_of(function), kernels, stream);
}

}  // namespace wavetile::detail
