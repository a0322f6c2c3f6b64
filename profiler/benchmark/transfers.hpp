// Pinned memory and copies on a stream, which the library's runtime does not offer.
#pragma once

#include <cstring>
#include <memory>

#include "host/failure.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile::profiler {

/// Host memory that the device can copy to at full speed.
inline std::shared_ptr<void> pinned_memory(std::size_t bytes) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
#else
    void* memory = nullptr;
#if defined(WAVETILE_BACKEND_HIP)
    const auto error = hipHostMalloc(&memory, bytes, hipHostMallocDefault);
    const auto release = hipHostFree;
#else
    const auto error = cudaMallocHost(&memory, bytes);
    const auto release = cudaFreeHost;
#endif
    check(wavetile::detail::backend::checked(error, "pinning host memory"));
    return {memory, release};
#endif
}

inline void queue_device_copy(void* to, const void* from, std::size_t bytes,
                              [[maybe_unused]] Stream stream) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    std::memcpy(to, from, bytes);
#else
    check(wavetile::detail::backend::checked(
        WAVETILE_GPU(MemcpyAsync)(to, from, bytes, WAVETILE_GPU(MemcpyDeviceToDevice), stream),
        "copying on the device"));
#endif
}

}  // namespace wavetile::profiler
