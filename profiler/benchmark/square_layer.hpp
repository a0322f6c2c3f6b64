// The convolutions that the benchmarks spell out themselves.
#pragma once

#include "wavetile/problem/conv_problem.hpp"

namespace wavetile::profiler {

/// A square filter over square images, padded so that a stride of 1 keeps their size.
struct SquareLayer {
    Long batch = 128;
    Long in_channels;
    Long out_channels;
    Long side;
    Long taps = 3;
    Long stride = 1;
};

inline ConvProblem<2> problem_of(const SquareLayer& layer) {
    const Long pad = layer.taps / 2;
    return {.batch = layer.batch,
            .in_channels = layer.in_channels,
            .out_channels = layer.out_channels,
            .input = {layer.side, layer.side},
            .filter = {layer.taps, layer.taps},
            .stride = {layer.stride, layer.stride},
            .pad_before = {pad, pad},
            .pad_after = {pad, pad}};
}

}  // namespace wavetile::profiler
