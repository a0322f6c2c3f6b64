// What the examples share: random tensors, and ending the program with a verdict.
#pragma once

#include <cstdlib>
#include <iostream>
#include <vector>
#include <wavetile/reference.hpp>
#include <wavetile/runtime.hpp>

namespace wt = wavetile;

/// The library returns its errors. These programs have nothing better to do with one than to end.
inline void require(const wt::Status& status) {
    if (status) return;
    std::cerr << status.message() << '\n';
    std::exit(1);
}

template <class T>
T require(wt::Result<T> result) {
    require(result.status());
    return *std::move(result);
}

/// An array of f16 on the device.
class Tensor {
public:
    /// Random numbers from -1 to 1.
    explicit Tensor(wt::Long count) {
        static wt::UnsignedLong seed = 0;
        std::vector<wt::f16> values(count);
        wt::reference::fill(values.data(), count, wt::reference::UniformReal{-1, 1, ++seed});
        buffer_ = require(wt::DeviceBuffer::copy_of(values));
    }

    explicit Tensor(const std::vector<wt::f16>& values)
        : buffer_(require(wt::DeviceBuffer::copy_of(values))) {}

    wt::f16* data() const { return buffer_.data<wt::f16>(); }
    std::vector<wt::f16> on_host() const { return require(buffer_.to_vector<wt::f16>()); }

private:
    wt::DeviceBuffer buffer_;
};

/// Compares a result with the host's, and gives the program's exit status.
inline int check(const wt::reference::Operation& definition, const Tensor& first,
                 const Tensor& second, const Tensor& result,
                 const wt::reference::HostEpilogue& epilogue = {}) {
    const wt::Target target = require(wt::current_device()).target;
    const auto verdict = wt::reference::verify(
        definition, wt::reference::inputs<wt::f16>(first.on_host().data(), second.on_host().data()),
        result.on_host().data(),
        {.epilogue = epilogue, .arithmetic = wt::reference::arithmetic_of(target)});
    std::cout << verdict.message() << '\n';
    return verdict ? 0 : 1;
}
