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
};

WAVETILE_NOINLINE inline Status launch_windows(
    const Windows& windows, const WindowFunctionFacts& function, const BoundTensors& tensors,
    const FunctorWords& functor, FunctionRef<Result<KernelEntry>(bool runs_along_depth)> kernels,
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
    return launch_layer(kernels(runs_along_depth), &job, ceil_div<Long>(job.count, layer_threads),
                        stream);
}

/// The tensors are in the order of the function's lists.
template <class Kernels, int rank, class Function>
Status run_windows(const Function& function, const Windows& windows, const BoundTensors& tensors,
                   Stream stream) {
    const auto kernels = [](bool runs_along_depth) {
        return runs_along_depth
                   ? Kernels::template entry<WindowKernel<Function, rank, true>, layer_threads, 0>()
                   : Kernels::template entry<WindowKernel<Function, rank, false>, layer_threads,
                                             0>();
    };
    return launch_windows(windows, {rank, window_channels<Function>, Function::is_gradient},
                          tensors, words_of(function), kernels, stream);
}

}  // namespace wavetile::detail
