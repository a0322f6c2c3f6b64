// The kernel that applies a function to the elements of strided, broadcast tensors.
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"

namespace wavetile::detail {

/// The job's operands are the inputs and then the outputs.
template <class Function, class InputList, class OutputList, int width>
struct ElementwiseKernel : LayerKernel<LayerJob, layer_threads> {
    static constexpr int slots = elementwise_slots(sizes_of(InputList{}), width);

    WAVETILE_DEVICE static void run(const LayerJob& job, Byte* /*lds*/) {
        const Long start = Long{arch::block_index()} * threads + arch::thread_index();
        const int filled = job.spacing.filled_from(start);
        const LayerOperand* const inputs = job.operands.begin();
        const auto first = kept_addresses<InputList::count + OutputList::count>(job, 0, start);
        begin_in_order();
        if (start >= job.spacing.starts) return;

        Array<ElementRuns<width, InputList>, slots> runs{};
        auto addresses = first;
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot < filled) runs[slot].load(inputs, addresses.begin());
            step_to_next_slot(addresses, inputs);
        }

        addresses = first;
        const auto function = job.functor.as<Function>();
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot >= filled) continue;
            runs[slot].spread(inputs);
            Array<decltype(runs[0].call(function, 0)), width> results{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) results[i] = runs[slot].call(function, i);
            store_runs(OutputList{}, results, [&](int output, int /*bytes*/) {
                return RunDestination{addresses[InputList::count + output]};
            });
            step_to_next_slot(addresses, inputs);
        }
    }
};

}  // namespace wavetile::detail
