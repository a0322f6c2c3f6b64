// Where compiled kernels and tuning results are kept between runs.
#pragma once

#include <filesystem>

#include "wavetile/runtime/environment.hpp"

namespace wavetile {

/// `$WAVETILE_CACHE_DIR`, else `$XDG_CACHE_HOME/wavetile`, else `$HOME/.cache/wavetile`. Empty if
/// none of them is set. The directory need not exist.
inline std::filesystem::path cache_directory() {
    const auto variable = [](const char* name) {
        return std::filesystem::path(detail::environment(name));
    };
    if (auto own = variable("WAVETILE_CACHE_DIR"); !own.empty()) return own;
    // The XDG specification says to ignore a relative path.
    if (const auto xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "wavetile";
    if (const auto home = variable("HOME"); !home.empty()) return home / ".cache" / "wavetile";
    return {};
}

}  // namespace wavetile
