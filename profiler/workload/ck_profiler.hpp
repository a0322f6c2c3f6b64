// ckProfiler's command lines.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "workload/request.hpp"

namespace wavetile::profiler {

inline constexpr std::string_view ck_operations =
    "gemm gemm_splitk gemm_universal batched_gemm grouped_gemm grouped_conv_fwd "
    "grouped_conv_bwd_data grouped_conv_bwd_weight";

// `operation` is one of those.
Request parse_ck_profiler(const std::string& operation, std::span<const std::string> words);
std::string ck_profiler_usage(const std::string& operation);

}  // namespace wavetile::profiler
