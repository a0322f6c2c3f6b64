// A test's tensor on the host and on the device.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/device.hpp"
#include "wavetile/reference/definition.hpp"

namespace wavetile::test {

using Values = std::function<double(Long offset)>;

/// Each call has a seed of its own.
Values between(double low, double high);

class Tensor {
public:
    /// With no values, and in any gaps, every bit is set. The first element is `shift` elements
    /// past an aligned address.
    Tensor(const reference::ElementType& type, const TensorShape& shape, const Values& values = {},
           int shift = 0);

    /// On the device.
    template <class T>
    operator T*() const {  // NOLINT(google-explicit-constructor): it stands in for the pointer.
        return static_cast<T*>(device_data());
    }

    /// As they were given, or as they were last fetched.
    reference::Elements elements() const;
    double operator[](Long offset) const;
    const std::vector<Byte>& fetch();

    /// Fetches it. Nothing but its elements may have been written.
    testing::AssertionResult matches(const reference::Definition& definition);

private:
    static constexpr int margin_bytes = 256;
    void* device_data() const;

    const reference::ElementType* type_;
    TensorShape shape_;
    std::size_t first_byte_;
    std::vector<Byte> host_;
    DeviceBuffer device_;
};

/// Of exactly that size, with every bit set.
DeviceBuffer workspace_of(const Result<std::size_t>& bytes);

std::string text_of(const TensorShape& shape);

}  // namespace wavetile::test
