// Two helpers that cuDNN's samples take from their own `helpers.h`. They throw on failure.
#pragma once

#include <algorithm>
#include <memory>
#include <random>
#include <type_traits>

#include "wavetile/graph/compat/cudnn/handle_calls.hpp"

/// A template, so that a program's own function of this name is preferred and is no clash.
template <class = void>
wavetile::graph::detail::compat::OwnedHandle create_cudnn_handle() {
    return wavetile::graph::detail::compat::owned_handle(nullptr);
}

/// Device memory, with a copy on the host.
template <class T>
class Surface {
public:
    /// The elements are random: from -1 to 1, or for integers from 0 to 3. The samples' second
    /// argument asks for a further copy, which this does not keep.
    explicit Surface(std::size_t count, bool /*has_reference*/ = false) {
        // Each surface of a thread gets other values, and each run of the program the same ones.
        thread_local std::minstd_rand engine;
        constexpr bool is_integer = std::is_integral_v<T>;
        std::uniform_real_distribution<float> values(is_integer ? 0 : -1, is_integer ? 3.9F : 1);
        fill(count, [&] { return static_cast<T>(values(engine)); });
    }
    template <class Value, class = std::enable_if_t<!std::is_same_v<Value, bool>>>
    Surface(std::size_t count, Value value) : Surface(count, false, static_cast<T>(value)) {}
    Surface(std::size_t count, bool /*has_reference*/, T value) {
        fill(count, [&] { return value; });
    }

    /// Each copies every element, after the stream's earlier work.
    void upload(cudaStream_t stream = nullptr) {
        wavetile::graph::detail::compat::throw_if_bad(device_.upload(hostPtr, stream));
    }
    void download(cudaStream_t stream = nullptr) {
        wavetile::graph::detail::compat::throw_if_bad(device_.download(hostPtr, stream));
    }

    // NOLINTBEGIN(readability-identifier-naming)
    T* devPtr = nullptr;
    T* hostPtr = nullptr;
    // NOLINTEND(readability-identifier-naming)
    /// Both are in elements.
    std::size_t size = 0;
    std::int64_t n_elems = 0;

private:
    template <class Next>
    void fill(std::size_t count, const Next& next) {
        wavetile::graph::detail::compat::throw_if_bad(device_.allocate(count * sizeof(T)));
        host_ = std::make_unique<T[]>(count);
        devPtr = static_cast<T*>(device_.data());
        hostPtr = host_.get();
        size = count;
        n_elems = static_cast<std::int64_t>(count);
        std::generate_n(hostPtr, count, next);
        upload();
    }

    wavetile::graph::DeviceMemory device_;
    std::unique_ptr<T[]> host_;
};
