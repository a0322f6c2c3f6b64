// The cost model's estimates for the direct kernels, in cycles of one compute unit.
#pragma once

#include "wavetile/kernel/direct/depthwise_job.hpp"
#include "wavetile/kernel/direct/halo_job.hpp"

namespace wavetile::detail {

/// Instructions of single lanes.
inline constexpr double lane_instructions_per_cycle = 110;

/// For all of a block's teams.
inline double depthwise_tile_cycles(const GemmInstance& instance) {
    const int inputs = depthwise_inputs(instance);
    const int outputs = instance.m * instance.n;
    const int instructions = outputs * instance.k * instance.taps_down * instance.taps_across +
                             (inputs + outputs) * (instance.k + 7) + 60;
    return instructions * (depthwise_threads / lane_instructions_per_cycle);
}

inline double depthwise_setup_cycles(const GemmInstance& instance) {
    return 6.0 * instance.taps_down * instance.taps_across * instance.k *
           (depthwise_threads / lane_instructions_per_cycle);
}

/// Filling LDS with pieces of 16 bytes.
inline double halo_loading_cycles(int pieces, bool is_vector) {
    return pieces * (is_vector ? 30 : 80) / lane_instructions_per_cycle;
}

/// What a tile costs besides that. Most of it is reading LDS, at 4 cycles an `ldmatrix`.
inline double halo_multiply_cycles(const GemmInstance& instance, int terms) {
    constexpr double load = 4, product = 1.7;
    const int reader_outputs = max(instance.k, piece_channels);
    const double steps = ceil_div(terms, 2);
    const double blocks_down = instance.m / 16.0, blocks_across = instance.n / 8.0;
    const double input_loads = steps * blocks_down * instance.n / reader_outputs;
    if (instance.is_filter_gradient) {
        const double output_loads = blocks_down * instance.waves_m * ceil_div(reader_outputs, 16);
        return max((input_loads + output_loads) * load,
                   steps * blocks_down * blocks_across * product);
    }
    const double filter_loads = steps * instance.waves_m * ceil_div(instance.n, 16);
    const double products = steps * blocks_down * blocks_across * reader_outputs / instance.k;
    return max((input_loads + filter_loads) * load, products * product) +
           instance.m * instance.n * 12 / lane_instructions_per_cycle;
}

}  // namespace wavetile::detail
