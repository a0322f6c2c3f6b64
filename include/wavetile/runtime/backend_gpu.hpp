// The calls that HIP and CUDA spell alike. The including file defines `WAVETILE_GPU(name)`, which
// adds the runtime's prefix.
#pragma once

#include <pthread.h>

#include <cstddef>

#include "wavetile/runtime/description.hpp"

namespace wavetile {

/// The runtime's own handle, so that a caller's streams work as they are.
using Stream = WAVETILE_GPU(Stream_t);

namespace detail::backend {

using Event = WAVETILE_GPU(Event_t);

WAVETILE_NOINLINE inline Status checked(WAVETILE_GPU(Error_t) error, const char* doing) {
    if (error == WAVETILE_GPU(Success)) return {};
    return {StatusCode::runtime_error, "{} failed: {}", doing, WAVETILE_GPU(GetErrorString)(error)};
}

inline Result<int> device_ordinal(const char* vendor) {
    int count = 0;
    const auto error = WAVETILE_GPU(GetDeviceCount)(&count);
    if (error != WAVETILE_GPU(Success) || count == 0) {
        return Status(StatusCode::no_device, "no {} GPU was found ({})", vendor,
                      WAVETILE_GPU(GetErrorString)(error));
    }
    int ordinal = 0;
    WAVETILE_TRY(checked(WAVETILE_GPU(GetDevice)(&ordinal), "finding the current device"));
    if (ordinal >= max_devices) {
        return Status::unsupported("device {} is past the limit of {} devices", ordinal,
                                   max_devices);
    }
    return ordinal;
}

/// Null if there is not enough memory.
inline void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    if (WAVETILE_GPU(Malloc)(&memory, bytes) == WAVETILE_GPU(Success)) return memory;
    // Otherwise the caller's next check of the last error would find this one.
    static_cast<void>(WAVETILE_GPU(GetLastError)());
    return nullptr;
}

inline void release(void* memory) { static_cast<void>(WAVETILE_GPU(Free)(memory)); }

// The runtimes let copies from pageable memory, and fills, return early. Waiting makes them safe
// to follow with work on any stream.
inline Status upload(void* device, const void* host, std::size_t bytes) {
    WAVETILE_TRY(
        checked(WAVETILE_GPU(Memcpy)(device, host, bytes, WAVETILE_GPU(MemcpyHostToDevice)),
                "copying to the device"));
    return checked(WAVETILE_GPU(StreamSynchronize)(nullptr), "copying to the device");
}

inline Status download(void* host, const void* device, std::size_t bytes) {
    return checked(WAVETILE_GPU(Memcpy)(host, device, bytes, WAVETILE_GPU(MemcpyDeviceToHost)),
                   "copying from the device");
}

inline Status fill(void* device, Byte value, std::size_t bytes) {
    WAVETILE_TRY(checked(WAVETILE_GPU(Memset)(device, value, bytes), "filling device memory"));
    return checked(WAVETILE_GPU(StreamSynchronize)(nullptr), "filling device memory");
}

inline Status create(Stream& stream) {
    return checked(WAVETILE_GPU(StreamCreate)(&stream), "creating a stream");
}
inline void destroy(Stream stream) { static_cast<void>(WAVETILE_GPU(StreamDestroy)(stream)); }
inline Status wait_for(Stream stream) {
    return checked(WAVETILE_GPU(StreamSynchronize)(stream), "waiting for the device");
}

inline Status create(Event& event) {
    return checked(WAVETILE_GPU(EventCreate)(&event), "creating an event");
}
inline void destroy(Event event) { static_cast<void>(WAVETILE_GPU(EventDestroy)(event)); }
inline Status record(Event event, Stream stream) {
    return checked(WAVETILE_GPU(EventRecord)(event, stream), "recording an event");
}
inline Result<double> milliseconds_between(Event start, Event stop) {
    WAVETILE_TRY(checked(WAVETILE_GPU(EventSynchronize)(stop), "waiting for the device"));
    float elapsed = 0;
    WAVETILE_TRY(checked(WAVETILE_GPU(EventElapsedTime)(&elapsed, start, stop), "reading a timer"));
    return double{elapsed};
}

using DeviceName = char[256];
/// Each backend defines it. `device.name` may point to `text`.
inline Status describe(int ordinal, DeviceName& text, Device& device);

/// What `describe` finds is kept, since asking takes milliseconds.
WAVETILE_NOINLINE inline Result<Device> described_device(const char* vendor) {
    const auto ordinal = device_ordinal(vendor);
    if (!ordinal) return ordinal.status();
    static struct {
        bool is_ready;
        DeviceName name;
        Device device;
    } table[max_devices];
    auto& known = table[*ordinal];
    // The builtins, because <atomic> is slow to compile, and HIP compiles it twice.
    if (__atomic_load_n(&known.is_ready, __ATOMIC_ACQUIRE)) return known.device;

    static pthread_mutex_t describing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&describing);
    const Status status = known.is_ready ? Status{} : describe(*ordinal, known.name, known.device);
    __atomic_store_n(&known.is_ready, status.ok(), __ATOMIC_RELEASE);
    pthread_mutex_unlock(&describing);
    if (!status) return status;
    return known.device;
}

}  // namespace detail::backend

}  // namespace wavetile
