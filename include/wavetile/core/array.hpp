// A fixed-size array for host and device.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

template <class T, int count>
struct Array {
    /// C++ has no empty arrays; the spare element of `Array<T, 0>` is never used.
    T elements[count > 0 ? count : 1];

    WAVETILE_HOST_DEVICE static constexpr int size() { return count; }

    WAVETILE_HOST_DEVICE static constexpr Array filled(const T& value) {
        Array result{};
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) result[i] = value;
        return result;
    }

    WAVETILE_HOST_DEVICE constexpr T& operator[](int i) { return elements[i]; }
    WAVETILE_HOST_DEVICE constexpr const T& operator[](int i) const { return elements[i]; }
    WAVETILE_HOST_DEVICE constexpr T* begin() { return elements; }
    WAVETILE_HOST_DEVICE constexpr T* end() { return elements + count; }
    WAVETILE_HOST_DEVICE constexpr const T* begin() const { return elements; }
    WAVETILE_HOST_DEVICE constexpr const T* end() const { return elements + count; }

    WAVETILE_HOST_DEVICE constexpr bool operator==(const Array& other) const {
        for (int i = 0; i < count; ++i) {
            if (!(elements[i] == other[i])) return false;
        }
        return true;
    }
};

template <class T, class... Rest>
WAVETILE_DEDUCTION_GUIDE Array(T, Rest...) -> Array<T, 1 + sizeof...(Rest)>;

}  // namespace wavetile
