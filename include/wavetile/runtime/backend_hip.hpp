// The HIP runtime.
#pragma once

#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__ 1  // NOLINT(bugprone-reserved-identifier): HIP's headers ask for it.
#endif
#include <hip/hip_runtime_api.h>

#include <cstring>

#define WAVETILE_GPU(name) hip##name
#include "wavetile/runtime/backend_gpu.hpp"

namespace wavetile::detail::backend {

inline constexpr const char* name = "HIP";

inline Status describe(int ordinal, DeviceName& text, Device& device) {
    hipDeviceProp_t properties{};
    WAVETILE_TRY(checked(hipGetDeviceProperties(&properties, ordinal), "describing the device"));
    // The name carries features after it, as in "gfx90a:sramecc+:xnack-".
    const std::string_view chip(properties.gcnArchName, std::strcspn(properties.gcnArchName, ":"));
    const auto target = target_named(chip);
    std::memcpy(text, target ? properties.name : properties.gcnArchName, sizeof(text) - 1);
    if (!target) return Status::unsupported("wavetile has no kernels for this GPU, a {}", text);
    device = {.name = text,
              .target = *target,
              .compute_units = properties.multiProcessorCount,
              .memory_bytes = properties.totalGlobalMem,
              .is_emulated = false};
    return {};
}

inline Result<Device> current_device() { return described_device("AMD"); }

/// A program with a code object for the device has every kernel of that device's target. Without
/// one, the runtime fails: ROCm 5 ends the process at its first call.
inline bool has_body(const KernelEntry& /*kernel*/) { return true; }

inline Status launch(const KernelEntry& kernel, const void* arguments, int blocks, Stream stream) {
    // HIP counts a grid's threads in 32 bits.
    if (Long{blocks} * kernel.threads > 0xFFFFFFFF) {
        return Status::unsupported("{} blocks of {} threads are more than HIP can launch", blocks,
                                   kernel.threads);
    }
    void* parameters[] = {const_cast<void*>(arguments)};
    // LDS is static, so none is asked for here.
    if (kernel.loaded != nullptr) {
        return checked(hipModuleLaunchKernel(
                           static_cast<hipFunction_t>(const_cast<void*>(kernel.loaded)), blocks, 1,
                           1, kernel.threads, 1, 1, 0, stream, parameters, nullptr),
                       "launching a kernel");
    }
    return checked(hipLaunchKernel(kernel.address(), dim3(blocks), dim3(kernel.threads), parameters,
                                   0, stream),
                   "launching a kernel");
}

}  // namespace wavetile::detail::backend
