// Layer kernels that are compiled with the program. It needs the GPU's compiler.
#pragma once

#include "wavetile/kernel/layer/layer_kernels.hpp"
#include "wavetile/runtime/launch.hpp"

namespace wavetile {

struct BuiltIn {
    template <class Kernel, int threads, int lds_bytes>
    static Result<detail::KernelEntry> entry() {
        static_assert(Kernel::threads == threads && Kernel::lds_bytes == lds_bytes);
        return detail::entry_of<Kernel>();
    }
};

}  // namespace wavetile
