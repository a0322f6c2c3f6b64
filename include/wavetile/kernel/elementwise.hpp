// The kernel that applies a function to the elements of strided, broadcast tensors.
#pragma once

#include "wavetile/kernel/layer_kernel.hpp"

namespace wavetile::detail {

/// The job's operands are the inputs and then the outputs.
template <class Function, class InputList, class OutputList, int width>
struct ElementwiseKernel : LayerKernel<LayerJob, layer_threads> {
    static constexpr int slots = elementwise_slots(sizes_of(InputList{}), width);

    WAVETILE_DEVICE static void run(const LayerJob& job, Byte* /*lds*/) {
        const Long first = Long{arch::block_index()} * (threads * slots) + arch::thread_index();
        const Long count = job.walks[kept_side].count;
        const LayerOperand* const inputs = job.operands.begin();
        begin_in_order(false);

        Array<ElementRuns<width, InputList>, slots> runs{};
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            const Long index = first + slot * threads;
            if (index >= count) continue;
            runs[slot].load(inputs, kept_addresses<InputList::count>(job, 0, index).begin());
        }

        const auto function = job.functor.as<Function>();
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            const Long index = first + slot * threads;
            if (index >= count) continue;
            runs[slot].spread(inputs);
            Array<decltype(runs[0].call(function, 0)), width> results{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) results[i] = runs[slot].call(function, i);
            const auto outputs = kept_addresses<OutputList::count>(job, InputList::count, index);
            store_runs(OutputList{}, results,
                       [&](int output, int /*bytes*/) { return outputs[output]; });
        }
    }
};

}  // namespace wavetile::detail
