// The kernel in which each output folds a window of its neighbours: pooling and local response
// normalisation. Their gradients gather from the windows that cover an element, so nothing is
// added atomically. Overlapping windows meet in the cache.
//
// A `Function` says what is computed. The job's tensors are in the order of its lists.
//
//     is_gradient   the taps are the windows that cover a pixel, not the pixels of a window
//     Channel       Inputs<T>, whose widest access decides how many channels a lane takes
//     Tapped        Inputs<...>, read at every tap
//     Own           Inputs<...>, read where the output is
//     Written       Outputs<...>, of which all but the first may be absent
//
//     State start(int first_tap)
//     State add(State, WindowTap, tapped...)
//     finish(State, int taps, own...)
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/window_tap.hpp"

namespace wavetile::detail {

/// A lane takes one pixel of several channels, so that they share the work of finding the taps.
/// If it `runs_along_depth` they are adjacent in memory. Otherwise they are a plane apart, and it
/// is neighbouring lanes that read neighbouring elements.
template <class Function, int rank, bool runs_along_depth>
struct WindowKernel : LayerKernel<WindowJob, layer_threads> {
    using Tapped = typename Function::Tapped;
    using Own = typename Function::Own;
    using Written = typename Function::Written;
    static constexpr int channels = window_channels<Function>;
    static constexpr int width = runs_along_depth ? channels : 1;
    static constexpr int pieces = channels / width;
    static constexpr int slots = sizes_of(Tapped{}).runs_in_flight(width, 4, 32 / pieces);

    WAVETILE_DEVICE static void run(const WindowJob& job, Byte* /*lds*/) {
        Long index = Long{arch::block_index()} * threads + arch::thread_index();
        const bool has_work = index < job.count;
        const Long depth = job.runs_per_pixel.split_off(index) * width;
        const auto pixel = static_cast<int>(job.pixels.split_off(index));
        const Long plane = index * pieces;
        const auto planes = static_cast<int>(min<Long>(job.planes - plane, pieces));
        WindowTaps<rank, Function::is_gradient> taps(job, pixel);
        begin_in_order();
        if (!has_work) return;

        const Long own_offset = plane * job.plane_stride + pixel * job.depth + depth;
        Array<ElementRuns<width, Own>, pieces> own{};
        load_pieces(own, &job.addresses[Tapped::count], own_offset, job.plane_stride, planes);

        const auto function = job.functor.as<Function>();
        using State = decltype(function.start(0));
        auto states = Array<State, channels>::filled(function.start(taps.current().number));
        const Long tapped_offset = plane * job.tapped_plane_stride + depth;
        WAVETILE_NO_UNROLL
        for (int left = taps.count(); left > 0; left -= slots) {
            Array<Array<ElementRuns<width, Tapped>, pieces>, slots> runs{};
            Array<WindowTap, slots> loaded{};
            WAVETILE_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                if (slot >= left) continue;
                loaded[slot] = taps.current();
                taps.advance();
                load_pieces(runs[slot], job.addresses.begin(),
                            tapped_offset + loaded[slot].pixel * job.depth, job.tapped_plane_stride,
                            planes);
            }
            WAVETILE_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                if (slot >= left) continue;
                WAVETILE_UNROLL
                for (int i = 0; i < channels; ++i) {
                    states[i] = runs[slot][i / width].call(
                        [&](auto... tapped) {
                            return function.add(states[i], loaded[slot], tapped...);
                        },
                        i % width);
                }
            }
        }

        const Long* const outputs = &job.addresses[Tapped::count + Own::count];
        auto origins = offset_origins(Written{}, outputs, own_offset);
        WAVETILE_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            if (piece > 0 && piece >= planes) continue;
            const auto finish = [&](int i) {
                return own[piece].call(
                    [&](auto... values) {
                        return function.finish(states[piece * width + i], taps.count(), values...);
                    },
                    i);
            };
            Array<decltype(finish(0)), width> results{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) results[i] = finish(i);
            store_runs(Written{}, results, [&](int output, int /*bytes*/) {
                return RunDestination{origins[output], output == 0 || outputs[output] != 0};
            });
            origins = offset_origins(Written{}, origins.begin(), job.plane_stride);
        }
    }

    template <class List>
    WAVETILE_DEVICE static void load_pieces(Array<ElementRuns<width, List>, pieces>& runs,
                                            const Long* tensors, Long offset, Long plane_stride,
                                            int planes) {
        auto origins = offset_origins(List{}, tensors, offset);
        WAVETILE_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            if (piece == 0 || piece < planes) runs[piece].load_packed(origins.begin(), 0);
            origins = offset_origins(List{}, origins.begin(), plane_stride);
        }
    }
};

}  // namespace wavetile::detail
