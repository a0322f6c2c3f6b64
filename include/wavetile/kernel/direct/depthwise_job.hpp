// The depthwise kernel's arguments, and the sizes that it and the host must agree on.
#pragma once

#include "wavetile/kernel/direct/stencil.hpp"

namespace wavetile::detail {

struct DepthwiseJob : StencilJob {
    /// Of the block's lanes, this many lie along the channels, and so many such teams have tiles.
    FastDivisor team_lanes;
    int teams;
};

inline constexpr int depthwise_threads = 256;

/// The pixels that one lane's tile reads.
WAVETILE_HOST_DEVICE constexpr int depthwise_inputs(const GemmInstance& instance) {
    return ((instance.m - 1) * instance.stride + instance.taps_down) *
           ((instance.n - 1) * instance.stride + instance.taps_across);
}

/// For adding up a row of the filter gradient's taps.
WAVETILE_HOST_DEVICE constexpr int depthwise_lds_bytes(const GemmInstance& instance,
                                                       int sum_bytes) {
    return instance.is_filter_gradient
               ? depthwise_threads * instance.taps_across * instance.k * sum_bytes
               : 0;
}

}  // namespace wavetile::detail
