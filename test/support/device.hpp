// Device memory and statuses, as tests use them.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "wavetile/runtime/buffer.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile {

/// For GoogleTest's messages.
inline std::ostream& operator<<(std::ostream& out, const Status& status) {
    return out << status.message();
}

}  // namespace wavetile

namespace wavetile::test {

/// For what a test needs but is not about. GoogleTest reports the exception as a failure.
inline void require(const Status& status) {
    if (!status) throw std::runtime_error(status.message());
}

template <class T>
T require(Result<T> result) {
    require(result.status());
    return *std::move(result);
}

inline Device device() { return require(current_device()); }

inline testing::AssertionResult is_ok(const Status& status) {
    return status ? testing::AssertionSuccess() : testing::AssertionFailure() << status.message();
}

/// The status has this code, and its message contains `words`.
inline testing::AssertionResult fails_with(const Status& status, StatusCode code,
                                           const std::string& words) {
    if (status.code() == code && status.message().find(words) != std::string::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the status has code " << static_cast<int>(status.code())
                                       << " and says: " << status.message();
}

/// A vector's copy on the device.
template <class T>
class DeviceVector {
public:
    explicit DeviceVector(const std::vector<T>& host)
        : buffer_(require(DeviceBuffer::allocate(host.size() * sizeof(T)))) {
        require(buffer_.upload(host.data(), buffer_.bytes()));
    }
    /// Every bit is set, which in most types is a NaN.
    explicit DeviceVector(std::size_t count)
        : buffer_(require(DeviceBuffer::allocate(count * sizeof(T)))) {
        require(buffer_.fill(0xFF));
    }

    T* data() const { return buffer_.data<T>(); }

    std::vector<T> download() const {
        std::vector<T> host(buffer_.bytes() / sizeof(T));
        require(synchronize(nullptr));
        require(buffer_.download(host.data(), buffer_.bytes()));
        return host;
    }

private:
    DeviceBuffer buffer_;
};

}  // namespace wavetile::test
