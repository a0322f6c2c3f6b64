// Whether two of the user's paths name one file, so that writing one would destroy the other.
#pragma once

#include <filesystem>
#include <system_error>

namespace wavetile::profiler {

/// Neither need exist yet.
inline bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
    std::error_code ignored;
    const auto resolved = [&](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
    };
    return std::filesystem::equivalent(first, second, ignored) ||
           (!resolved(first).empty() && resolved(first) == resolved(second));
}

}  // namespace wavetile::profiler
