// Launching a kernel written as a type, on any of the three runtimes.
#pragma once

#include "wavetile/arch/entry.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile {

namespace detail {

template <class Kernel>
const void* entry_address() {
#if defined(WAVETILE_BACKEND_EMULATOR)
    return &arch::emulated_kernel<Kernel>;
#else
    return reinterpret_cast<const void*>(&arch::entry<Kernel>);
#endif
}

template <class Kernel>
inline PreparedDevices prepared_devices;

template <DeviceKernel Kernel>
constexpr KernelEntry entry_of() {
    return {.address = entry_address<Kernel>,
            .threads = Kernel::threads,
            .lds_bytes = Kernel::lds_bytes,
            .cluster = arch::cluster_of<Kernel>(),
            .starts_early = arch::starts_early<Kernel>,
            .prepared_devices = &prepared_devices<Kernel>};
}

}  // namespace detail

/// Queues `blocks` blocks of `Kernel` on `stream`.
template <DeviceKernel Kernel>
Status launch(const typename Kernel::Arguments& arguments, int blocks, Stream stream = nullptr) {
    const auto device = detail::backend::current_device();
    if (!device) return device.status();
    if (!Kernel::runs_on(device->target)) {
        return Status::unsupported("this kernel does not run on {}", facts_of(device->target).name);
    }
    if (blocks < 0 || blocks % arch::cluster_of<Kernel>() != 0) {
        return Status::invalid("blocks is {}, but must be a whole number of clusters of {}", blocks,
                               arch::cluster_of<Kernel>());
    }
    if (blocks == 0) return {};
    return detail::backend::launch(detail::entry_of<Kernel>(), static_cast<const void*>(&arguments),
                                   blocks, stream);
}

}  // namespace wavetile
