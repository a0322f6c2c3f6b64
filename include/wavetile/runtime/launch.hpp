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

template <class Kernel>
constexpr bool fits_lds() {
    for (const Target target : built_targets) {
        if (Kernel::runs_on(target) && Kernel::lds_bytes > facts_of(target).lds_bytes) return false;
    }
    return true;
}

template <Target target, class Kernel>
struct OnlyOn : Kernel {
    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target other) { return other == target; }
};

}  // namespace detail

/// Queues `blocks` blocks of `Kernel` on `stream`.
template <DeviceKernel Kernel>
Status launch(const typename Kernel::Arguments& arguments, int blocks, Stream stream = nullptr) {
    static_assert(detail::fits_lds<Kernel>(),
                  "a kernel's lds_bytes must fit in the LDS of each built target that it runs on");
    const auto device = detail::backend::current_device();
    if (!device) return device.status();
    if (!Kernel::runs_on(device->target)) {
        return Status::unsupported("this kernel does not run on {}", facts_of(device->target).name);
    }
    if (blocks < 0 || blocks % detail::arch::cluster_of<Kernel>() != 0) {
        return Status::invalid("blocks is {}, but must be a whole number of clusters of {}", blocks,
                               detail::arch::cluster_of<Kernel>());
    }
    if (blocks == 0) return {};
    return detail::backend::launch(detail::entry_of<Kernel>(), static_cast<const void*>(&arguments),
                                   blocks, stream);
}

/// The same for a kernel that is a template on the target, and so needs no `runs_on`. It is
/// compiled for each built target, and the device picks.
template <template <Target> class Kernel, int built = 0>
Status launch(const auto& arguments, int blocks, Stream stream = nullptr) {
    const auto device = detail::backend::current_device();
    if (!device) return device.status();
    if constexpr (built == detail::built_targets.size()) {
        return Status::unsupported(
            "this program has no kernels for {}: add it to the build's targets",
            facts_of(device->target).name);
    } else {
        constexpr Target target = detail::built_targets[built];
        if (target != device->target) return launch<Kernel, built + 1>(arguments, blocks, stream);
        return launch<detail::OnlyOn<target, Kernel<target>>>(arguments, blocks, stream);
    }
}

}  // namespace wavetile
