// Turns work on windows into a launch.
#pragma once

#include "wavetile/core/function_ref.hpp"
#include "wavetile/kernel/window_tap.hpp"
#include "wavetile/op/layer_binding.hpp"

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

struct WindowFunctionFacts {
    int rank;
    int channels;
    bool is_gradient;
    bool has_small_kernel;
};

struct WindowVariant {
    bool runs_along_depth;
    bool is_small;
};

/// Nothing if `SmallWindowKernel` cannot take it.
inline std::optional<SmallWindowJob> as_small(const WindowJob& job,
                                              const WindowFunctionFacts& function,
                                              bool runs_along_depth) {
    // With room for the offsets of taps in the padding.
    constexpr Long largest = int_max / 16;
    if (!function.has_small_kernel || max(job.plane_stride, job.tapped_plane_stride) > largest ||
        (!runs_along_depth && (job.depth > 1 || job.planes % function.channels != 0))) {
        return std::nullopt;
    }
    SmallWindowJob small{job, {}};
    for (int i = 0; i < 2; ++i) {
        const WindowAxis& axis = job.axes[i];
        if (axis.window < 2 || axis.window > 3) return std::nullopt;
        if (function.is_gradient && axis.stride.divisor != 2) return std::nullopt;
        const int length = axis.length.divisor;
        const int cells = function.is_gradient ? ceil_div(length + axis.pad_before, 2) : length;
        small.cells[i] = FastDivisor::of(cells);
        small.windows.count = small.windows.count / length * cells;
    }
    if (small.windows.count > largest * 8) return std::nullopt;
    return small;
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

    bool runs_along_depth = windows.depth % function.channels == 0;
    for (int i = 0; i < tensors.count; ++i) {
        job.addresses[i] = tensors[i].address();
        const int alignment = min(function.channels * tensors[i].bytes, widest_access_bytes);
        runs_along_depth &= job.addresses[i] % alignment == 0;
    }
    job.runs_a_pixel = LongDivisor::of(windows.depth / (runs_along_depth ? function.channels : 1));
    job.count = job.runs_a_pixel.divisor * pixels *
                ceil_div<Long>(windows.planes, runs_along_depth ? 1 : function.channels);
    if (const auto small = as_small(job, function, runs_along_depth)) {
        return launch_layer(kernels({runs_along_depth, true}), &*small,
                            ceil_div<Long>(small->windows.count, layer_threads), stream);
    }
    return launch_layer(kernels({runs_along_depth, false}), &job,
                        ceil_div<Long>(job.count, layer_threads), stream);
}

/// The tensors are in the order of the function's lists.
template <class Kernels, int rank, class Function>
Status run_windows(const Function& function, const Windows& windows, const BoundTensors& tensors,
                   Stream stream) {
    constexpr bool has_small_kernel = rank == 2 && Function::Own::count == 0;
    const auto kernels = [](WindowVariant variant) {
        if constexpr (has_small_kernel) {
            if (variant.is_small) {
                return variant.runs_along_depth
                           ? plain_entry<Kernels, SmallWindowKernel<Function, true>>()
                           : plain_entry<Kernels, SmallWindowKernel<Function, false>>();
            }
        }
        return variant.runs_along_depth
                   ? plain_entry<Kernels, WindowKernel<Function, rank, true>>()
                   : plain_entry<Kernels, WindowKernel<Function, rank, false>>();
    };
    return launch_windows(
        windows, {rank, window_channels<Function>, Function::is_gradient, has_small_kernel},
        tensors, words_of(function), kernels, stream);
}

}  // namespace wavetile::detail
