// Plain descriptions of a device and of a compiled kernel.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "wavetile/arch/target.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile {

struct Device {
    /// The product, such as "NVIDIA H100 80GB HBM3", or "emulated gfx908".
    const char* name;
    Target target;
    int compute_units;
    std::size_t memory_bytes;
    bool is_emulated;
};

inline std::optional<Target> target_named(std::string_view name) {
    for (const Target target : all_targets) {
        if (name == facts_of(target).name) return target;
    }
    return std::nullopt;
}

namespace detail {

/// Devices past this many are refused, since what is known of each lives in a fixed table.
inline constexpr int max_devices = 64;

/// What is known of a kernel, with one bit for each device.
struct PreparedDevices {
    /// Its attributes are set.
    UnsignedLong are_ready = 0;
    /// The code that runs there has the instructions for an early start.
    UnsignedLong can_start_early = 0;
};

/// All that a backend needs to launch a kernel.
struct KernelEntry {
    /// A `__global__` function, or the emulator's equivalent. Null if the kernel is `loaded`.
    const void* (*address)() = nullptr;
    int threads = 0;
    int lds_bytes = 0;
    /// Blocks that are scheduled together and can reach each other's LDS.
    int cluster = 1;
    bool starts_early = false;
    PreparedDevices* prepared_devices = nullptr;
    /// The runtime's handle on a kernel that was compiled at run time.
    const void* loaded = nullptr;

    const void* function() const { return address != nullptr ? address() : loaded; }
};

}  // namespace detail

}  // namespace wavetile
