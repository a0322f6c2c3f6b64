// The text of the headers that kernels include: CMake's copy in the program, or else the files
// under `WAVETILE_INCLUDE_DIR`.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "wavetile/core/config.hpp"
#include "wavetile/core/version.hpp"
#include "wavetile/runtime/online/files.hpp"
#include "wavetile/runtime/online/sha256.hpp"

#if __has_include("wavetile/runtime/online/embedded_headers.hpp")
#include "wavetile/runtime/online/embedded_headers.hpp"
#define WAVETILE_HAS_EMBEDDED_HEADERS 1
#endif

namespace wavetile::detail::compilation {

struct Header {
    /// As an `#include` spells it.
    std::string name;
    std::string text;
};

struct DeviceHeaders {
    std::vector<Header> files;
    /// It leaves out the emulator's headers, so that every backend's build gives a GPU kernel the
    /// same key.
    std::string digest;
    std::string emulator_digest;
};

inline DeviceHeaders digested(std::vector<Header> files) {
    std::sort(files.begin(), files.end(),
              [](const Header& left, const Header& right) { return left.name < right.name; });
    ListDigest common;
    ListDigest emulator;
    for (const Header& file : files) {
        (file.name.starts_with("wavetile/emulator/") ? emulator : common)
            .add(file.name)
            .add(file.text);
    }
    return {
        .files = std::move(files), .digest = common.finish(), .emulator_digest = emulator.finish()};
}

/// `directory` is the one that holds `wavetile/`.
inline Result<DeviceHeaders> read_device_headers(const fs::path& directory) {
    const auto refusal = [&](const std::string& fault) {
        return failure("WAVETILE_INCLUDE_DIR is " + directory.string() + ", " + fault,
                       StatusCode::invalid_argument);
    };
    const auto version = read_file(directory / "wavetile/core/version.hpp");
    if (!version) return refusal("which has no wavetile/core/version.hpp");
    if (version->find("#define WAVETILE_VERSION \"" WAVETILE_VERSION "\"") == std::string::npos) {
        return refusal("whose headers are not of this program's version, " WAVETILE_VERSION);
    }

    // The same as script/cmake/Online.cmake embeds.
    std::vector<std::string> names{"wavetile/device_code.hpp"};
    for (const char* layer : {"core", "tensor", "emulator", "arch", "tile", "kernel"}) {
        const fs::path folder = fs::path("wavetile") / layer;
        std::error_code error;
        for (fs::recursive_directory_iterator next(directory / folder, error), end;
             !error && next != end; next.increment(error)) {
            if (next->path().extension() != ".hpp") continue;
            names.push_back(folder / next->path().lexically_relative(directory / folder));
        }
        if (error) return refusal("where " + folder.string() + " cannot be read");
    }

    std::vector<Header> files;
    for (const std::string& name : names) {
        auto text = read_file(directory / name);
        if (!text) return refusal("where " + name + " cannot be read");
        files.push_back({.name = name, .text = *std::move(text)});
    }
    return digested(std::move(files));
}

/// Found once a process.
inline const Result<DeviceHeaders>& device_headers() {
    static const auto* const headers = new Result<DeviceHeaders>([]() -> Result<DeviceHeaders> {
#if defined(WAVETILE_HAS_EMBEDDED_HEADERS)
        std::vector<Header> files;
        for (const auto& file : embedded_headers) {
            files.push_back({.name = file[0], .text = file[1]});
        }
        return digested(std::move(files));
#else
        const std::string directory = environment("WAVETILE_INCLUDE_DIR");
        if (!directory.empty()) return read_device_headers(directory);
#if defined(WAVETILE_INCLUDE_DIR)
        return read_device_headers(WAVETILE_INCLUDE_DIR);
#else
        return Status::invalid(
            "a program built without CMake can compile kernels only if WAVETILE_INCLUDE_DIR names "
            "wavetile's include directory");
#endif
#endif
    }());
    return *headers;
}

}  // namespace wavetile::detail::compilation
