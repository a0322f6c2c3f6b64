// MIOpenDriver's convolution command lines.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workload/request.hpp"

namespace wavetile::profiler {

inline constexpr std::string_view miopen_bases =
    "conv convfp16 convbfp16 convint8 convfp8 convbfp8";

/// `base` is one of those. `is_logged` says that MIOpen itself wrote the line.
std::vector<Request> parse_miopen_driver(const std::string& base,
                                         std::span<const std::string> words, bool is_logged);
std::string miopen_driver_usage(const std::string& base);

}  // namespace wavetile::profiler
