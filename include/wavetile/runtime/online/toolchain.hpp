// What NVRTC, hipRTC, clang and the host's compiler have in common.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/core/target.hpp"
#include "wavetile/runtime/online/device_headers.hpp"

namespace wavetile::detail::compilation {

/// A compiler's whole input.
struct Job {
    std::string text;
    std::vector<std::string> flags;
    const std::vector<Header>* headers;
};

/// A compiler that was found, set up for one target.
struct Toolchain {
    /// Its name and version.
    std::string name;
    /// Whatever else tells its builds apart. It holds no path, so that a cache can be moved.
    std::string build;
    /// The user's flags follow these.
    std::vector<std::string> flags;
    /// Gives an ELF file.
    std::function<Result<std::string>(const Job&)> compile;
};

/// The log from its first error on, cut short: one mistake in a template can fill many pages.
inline Status refusal_of(const std::string& compiler, std::string_view log) {
    constexpr std::size_t most_bytes = 2000;
    const std::size_t error = std::min(log.find("error:"), log.find("error #"));
    if (error != std::string_view::npos) log.remove_prefix(log.rfind('\n', error) + 1);
    log = log.substr(0, log.find_last_not_of(std::string_view("\n \0", 3)) + 1);
    return failure(compiler + " could not compile the kernel:\n" +
                       std::string(log.substr(0, most_bytes)) +
                       (log.size() > most_bytes ? " [...]" : ""),
                   StatusCode::invalid_argument);
}

/// The first run of digits after `mark`, or 0.
inline int number_after(const std::string& text, std::string_view mark) {
    const std::size_t place = text.find(mark);
    if (place == std::string::npos) return 0;
    return static_cast<int>(std::strtol(text.c_str() + place + mark.size(), nullptr, 10));
}

/// The first releases that know an AMD target. ROCm's is 100 times its major number, plus its
/// minor.
struct OldestCompilers {
    int clang;
    int rocm;
};

constexpr OldestCompilers oldest_compilers(Target target) {
    switch (target) {
        case Target::gfx942:
        case Target::gfx1100: return {.clang = 17, .rocm = 600};
        case Target::gfx1201: return {.clang = 19, .rocm = 603};
        case Target::gfx950: return {.clang = 20, .rocm = 700};
        default: return {.clang = 15, .rocm = 500};
    }
}

inline fs::path rocm_root() {
    const std::string root = environment("ROCM_PATH");
    return root.empty() ? "/opt/rocm" : root;
}

/// What a user's variable names is the only candidate, so a wrong value never passes unseen.
inline std::vector<std::string> candidates(const char* variable, std::vector<std::string> usual) {
    const std::string chosen = environment(variable);
    if (!chosen.empty()) usual = {chosen};
    return usual;
}

}  // namespace wavetile::detail::compilation
