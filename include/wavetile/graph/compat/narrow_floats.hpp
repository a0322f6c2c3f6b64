// The narrow floats of host code. Where the backend's own headers define `half`, it is that type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavetile/graph/elements.hpp"
#include "wavetile/graph/tensor_attributes.hpp"

#if defined(WAVETILE_BACKEND_HIP)
#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__ 1  // NOLINT(bugprone-reserved-identifier): HIP's headers ask for it.
#endif
#include <hip/hip_fp16.h>
#include <hip/hip_runtime_api.h>
#elif defined(WAVETILE_BACKEND_CUDA)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#endif

namespace wavetile::graph::detail::compat {

/// Unlike `wavetile::f16` it narrows without being asked, as the vendors' types do.
template <DataType type, class Bits>
class HostFloat {
public:
    HostFloat() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    HostFloat(Number value) {
        store_element(type, &bits_, static_cast<double>(value));
    }
    operator float() const { return static_cast<float>(load_element(type, &bits_)); }
    // NOLINTEND(google-explicit-constructor)

    HostFloat& operator+=(float other) { return *this = *this + other; }
    HostFloat& operator-=(float other) { return *this = *this - other; }
    HostFloat& operator*=(float other) { return *this = *this * other; }
    HostFloat& operator/=(float other) { return *this = *this / other; }

private:
    Bits bits_ = 0;
};

#if defined(WAVETILE_BACKEND_EMULATOR)
using Half = HostFloat<DataType::HALF, std::uint16_t>;
#else
using Half = __half;
#endif
#if defined(WAVETILE_BACKEND_CUDA)
using Bfloat16 = __nv_bfloat16;
#else
using Bfloat16 = HostFloat<DataType::BFLOAT16, std::uint16_t>;
#endif

}  // namespace wavetile::graph::detail::compat

namespace wavetile::graph {

template <DataType type, class Bits>
inline constexpr DataType data_type_of<detail::compat::HostFloat<type, Bits>> = type;
#if !defined(WAVETILE_BACKEND_EMULATOR)
template <>
inline constexpr DataType data_type_of<__half> = DataType::HALF;
#endif
#if defined(WAVETILE_BACKEND_CUDA)
template <>
inline constexpr DataType data_type_of<__nv_bfloat16> = DataType::BFLOAT16;
#endif

}  // namespace wavetile::graph

using half = wavetile::graph::detail::compat::Half;  // NOLINT(readability-identifier-naming)
