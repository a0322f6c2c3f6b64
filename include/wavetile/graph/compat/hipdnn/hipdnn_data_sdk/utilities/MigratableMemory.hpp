// hipDNN's elements that move between the host and the device on demand. It throws on failure.
#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include "wavetile/graph/compat/hipdnn/handle_calls.hpp"
#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/types.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace hipdnn_data_sdk::utilities {

/// Which side is up to date.
enum class MemoryLocation { HOST, DEVICE, BOTH, NONE };

/// Writes are not tracked: mark the side that was written.
template <class T>
class MigratableMemory {
public:
    explicit MigratableMemory(std::size_t count = 0, hipStream_t stream = nullptr)
        : stream_(stream) {
        resize(count);
    }
    MigratableMemory(MigratableMemory&& other) noexcept { *this = std::move(other); }
    MigratableMemory& operator=(MigratableMemory&& other) noexcept {
        host_ = std::move(other.host_);
        device_ = std::exchange(other.device_, {});
        count_ = std::exchange(other.count_, 0);
        location_ = std::exchange(other.location_, MemoryLocation::NONE);
        stream_ = other.stream_;
        return *this;
    }
    ~MigratableMemory() = default;

    T* hostData() {
        if (location_ == MemoryLocation::DEVICE) {
            wavetile::graph::detail::compat::throw_if_bad(device_.download(host_.get(), stream_));
            location_ = MemoryLocation::BOTH;
        }
        return host_.get();
    }
    const T* hostData() const {
        if (location_ == MemoryLocation::DEVICE) {
            throw std::runtime_error("the host's copy is stale, and const access cannot renew it");
        }
        return host_.get();
    }
    void* deviceData() {
        if (device_.data() == nullptr) {
            wavetile::graph::detail::compat::throw_if_bad(device_.allocate(count_ * sizeof(T)));
        }
        if (location_ == MemoryLocation::HOST) {
            wavetile::graph::detail::compat::throw_if_bad(device_.upload(host_.get(), stream_));
            location_ = MemoryLocation::BOTH;
        }
        return device_.data();
    }
    /// Despite their names, these too have finished copying when they return.
    T* hostDataAsync() { return hostData(); }
    void* deviceDataAsync() { return deviceData(); }

    void markHostModified() { location_ = empty() ? MemoryLocation::NONE : MemoryLocation::HOST; }
    void markDeviceModified() {
        if (!empty()) location_ = MemoryLocation::DEVICE;
    }

    std::size_t count() const { return count_; }
    bool empty() const { return count_ == 0; }
    MemoryLocation location() const { return location_; }

    /// The contents are lost, and the elements are zeros.
    void resize(std::size_t count) {
        host_ = count == 0 ? nullptr : std::make_unique<T[]>(count);
        device_ = {};
        count_ = count;
        markHostModified();
    }
    void clear() { resize(0); }

private:
    std::unique_ptr<T[]> host_;
    wavetile::graph::DeviceMemory device_;
    std::size_t count_ = 0;
    MemoryLocation location_ = MemoryLocation::NONE;
    hipStream_t stream_ = nullptr;
};

}  // namespace hipdnn_data_sdk::utilities
// NOLINTEND(readability-identifier-naming)
