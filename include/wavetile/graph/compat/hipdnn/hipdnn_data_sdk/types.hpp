// hipDNN's element types.
#pragma once

#include "wavetile/graph/compat/narrow_floats.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace hipdnn_data_sdk::types {
using half = wavetile::graph::detail::compat::Half;
using bfloat16 = wavetile::graph::detail::compat::Bfloat16;
using fp8_e4m3 =
    wavetile::graph::detail::compat::HostFloat<wavetile::graph::DataType::FP8_E4M3, std::uint8_t>;
using fp8_e5m2 =
    wavetile::graph::detail::compat::HostFloat<wavetile::graph::DataType::FP8_E5M2, std::uint8_t>;
}  // namespace hipdnn_data_sdk::types

// HIP has a type of this name, which host compilers cannot convert.
#if !defined(WAVETILE_BACKEND_HIP)
using hip_bfloat16 = wavetile::graph::detail::compat::Bfloat16;
#endif
// NOLINTEND(readability-identifier-naming)
