// hipDNN's strided tensor over migratable memory. It throws on failure.
#pragma once

#include <algorithm>
#include <cstring>
#include <ostream>
#include <random>
#include <string>

#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/utilities/MigratableMemory.hpp"
#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/utilities/ShapeUtilities.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace hipdnn_data_sdk::utilities {

struct TensorLayout {
    std::string name;
    std::vector<std::int64_t> strideOrder;

    static const TensorLayout NCL, NLC, NCHW, NHWC, NCDHW, NDHWC, BHSD, BSHD;

    bool operator==(const TensorLayout& other) const { return name == other.name; }
    bool operator!=(const TensorLayout& other) const { return name != other.name; }
};

inline const TensorLayout TensorLayout::NCL{"NCL", {2, 1, 0}};
inline const TensorLayout TensorLayout::NLC{"NLC", {2, 0, 1}};
inline const TensorLayout TensorLayout::NCHW{"NCHW", {3, 2, 1, 0}};
inline const TensorLayout TensorLayout::NHWC{"NHWC", {3, 0, 2, 1}};
inline const TensorLayout TensorLayout::NCDHW{"NCDHW", {4, 3, 2, 1, 0}};
inline const TensorLayout TensorLayout::NDHWC{"NDHWC", {4, 0, 3, 2, 1}};
inline const TensorLayout TensorLayout::BHSD{"BHSD", {3, 2, 1, 0}};
inline const TensorLayout TensorLayout::BSHD{"BSHD", {3, 1, 2, 0}};

inline std::ostream& operator<<(std::ostream& out, const TensorLayout& layout) {
    return out << layout.name;
}

template <class T>
class Tensor {
    using Sizes = std::vector<std::int64_t>;
    template <class... Indices>
    using IfIntegers = std::enable_if_t<(std::is_integral_v<Indices> && ...)>;

public:
    explicit Tensor(const Sizes& dims) : Tensor(dims, generateStrides(dims)) {}
    Tensor(const Sizes& dims, const TensorLayout& layout)
        : Tensor(dims, generateStrides(dims, layout.strideOrder)) {}
    Tensor(Sizes dims, Sizes strides) : dims_(std::move(dims)), strides_(std::move(strides)) {
        if (dims_.size() != strides_.size()) throw std::invalid_argument("each dim needs a stride");
        std::int64_t space = 1;
        for (std::size_t axis = 0; axis < dims_.size(); ++axis) {
            if (dims_[axis] < 1 || strides_[axis] < 0) {
                throw std::invalid_argument("dims must be at least 1, and strides at least 0");
            }
            std::int64_t reach = 0;
            if (__builtin_mul_overflow(dims_[axis] - 1, strides_[axis], &reach) ||
                __builtin_add_overflow(space, reach, &space)) {
                throw std::length_error("the tensor spans more than 2^63 elements");
            }
        }
        memory_.resize(space);
    }

    MigratableMemory<T>& memory() { return memory_; }
    const MigratableMemory<T>& memory() const { return memory_; }
    void* rawHostData() { return memory_.hostData(); }
    void* rawDeviceData() { return memory_.deviceData(); }
    void markHostModified() { memory_.markHostModified(); }
    void markDeviceModified() { memory_.markDeviceModified(); }

    const Sizes& dims() const { return dims_; }
    const Sizes& strides() const { return strides_; }
    std::size_t elementCount() const {
        std::size_t count = 1;
        for (const std::int64_t length : dims_) count *= length;
        return count;
    }
    /// Gaps included.
    std::size_t elementSpace() const { return memory_.count(); }
    std::size_t elementSize() const { return sizeof(T); }
    bool isPacked() const { return isTensorPacked(dims_, strides_); }

    /// Indices that are left off the end are 0.
    template <class Index = std::int64_t>
    std::int64_t getIndex(const std::vector<Index>& indices) const {
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            const auto index = static_cast<std::int64_t>(indices[axis]);
            if (axis >= dims_.size() || index < 0 || index >= dims_[axis]) {
                throw std::out_of_range("index " + std::to_string(index) + " on axis " +
                                        std::to_string(axis) + " is outside the tensor");
            }
            offset += index * strides_[axis];
        }
        return offset;
    }
    template <class... Indices, class = IfIntegers<Indices...>>
    std::int64_t getIndex(Indices... indices) const {
        return getIndex(Sizes{static_cast<std::int64_t>(indices)...});
    }

    // Each takes the indices one by one, or as a vector.

    template <class... Indices>
    T& operator()(const Indices&... indices) {
        return memory_.hostData()[getIndex(indices...)];
    }
    template <class... Indices>
    const T& operator()(const Indices&... indices) const {
        return memory_.hostData()[getIndex(indices...)];
    }
    template <class... Indices>
    T getHostValue(const Indices&... indices) {
        return (*this)(indices...);
    }
    template <class... Indices>
    T getHostValue(const Indices&... indices) const {
        return (*this)(indices...);
    }
    template <class... Indices>
    void setHostValue(T value, const Indices&... indices) {
        (*this)(indices...) = value;
        markHostModified();
    }

    void fillWithValue(T value) { std::fill_n(overwritten(), elementSpace(), value); }
    void fillWithRandomValues(T least, T most, unsigned seed = std::random_device{}()) {
        std::mt19937 engine(seed);
        std::uniform_real_distribution<float> values(static_cast<float>(least),
                                                     static_cast<float>(most));
        std::generate_n(overwritten(), elementSpace(),
                        [&] { return static_cast<T>(values(engine)); });
    }
    /// Gives the bytes that fitted.
    std::size_t fillWithData(const void* data, std::size_t bytes) {
        bytes = std::min(bytes, elementSpace() * sizeof(T));
        std::memcpy(rawHostData(), data, bytes);
        markHostModified();
        return bytes;
    }

private:
    T* overwritten() {
        markHostModified();
        return memory_.hostData();
    }

    Sizes dims_;
    Sizes strides_;
    MigratableMemory<T> memory_;
};

/// Its host memory is not pinned, since every copy here waits anyway.
template <class T>
using PinnedTensor = Tensor<T>;

}  // namespace hipdnn_data_sdk::utilities
// NOLINTEND(readability-identifier-naming)
