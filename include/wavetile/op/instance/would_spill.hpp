// Which instances are not offered, because their registers would not suffice. These are estimates,
// which the check of the shipped instances holds against the compiler's figures.
#pragma once

#include "wavetile/kernel/direct/depthwise_job.hpp"
#include "wavetile/op/instance/staged_resources.hpp"

namespace wavetile::detail {

/// AMD's compiler loads all of a tile's input before it multiplies any.
constexpr bool depthwise_would_spill(const GemmInstance& instance, const Arithmetic& arithmetic) {
    const int outputs = instance.m * instance.n;
    const int inputs = depthwise_inputs(instance);
    const int sums_and_taps = outputs + instance.taps_down * instance.taps_across;
    // It widens 8-bit ones as they come.
    const int input_bytes =
        arithmetic.input.bytes == 1 ? arithmetic.sum_bytes : arithmetic.input.bytes;
    // An input also needs about one register for its address.
    const int registers = sums_and_taps * instance.k * arithmetic.sum_bytes / 4 +
                          inputs * (ceil_div(instance.k * input_bytes, 4) + 1);
    // Each output has a mask in scalar registers.
    return outputs > 16 || registers > 215;
}

constexpr bool staged_would_spill(const GemmInstance& instance, const Arithmetic& arithmetic) {
    // Widening 8-bit numbers takes far more registers than are counted.
    const bool widens_by_hand = arithmetic.instruction.is_fma && arithmetic.input.bytes == 1;
    const bool is_small = instance.m * instance.n <= 64 * 64 && instance.k <= min(instance.m, 64);
    if (widens_by_hand && !is_small) return true;
    return StagedResources(instance, arithmetic).resident_blocks() == 0;
}

/// On NVIDIA's chips the estimates have not been held against the compiler, and timing decides.
constexpr bool would_spill(const GemmInstance& instance, const Arithmetic& arithmetic) {
    if (facts_of(arithmetic.target).vendor != Vendor::amd) return false;
    return instance.main_loop == MainLoop::depthwise ? depthwise_would_spill(instance, arithmetic)
                                                     : staged_would_spill(instance, arithmetic);
}

}  // namespace wavetile::detail
