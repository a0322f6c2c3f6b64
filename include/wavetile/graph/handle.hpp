// What graphs are built and run with: a stream, and the engines that there are.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/graph/enums.hpp"
#include "wavetile/graph/stream.hpp"

namespace wavetile::graph {

namespace detail {
class Engine;
using Engines = std::vector<std::shared_ptr<const Engine>>;
}  // namespace detail

/// The names of the built-in engines.
namespace engines {
inline constexpr const char* fused = "WAVETILE_ENGINE";
inline constexpr const char* unfused = "WAVETILE_UNFUSED_ENGINE";
inline constexpr const char* general = "WAVETILE_GENERAL_ENGINE";
}  // namespace engines

/// The name's FNV-1a hash, as in hipDNN, or 0 if it is empty.
constexpr std::int64_t engine_id(std::string_view name) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char letter : name) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
    }
    return name.empty() ? 0 : static_cast<std::int64_t>(hash);
}

/// Empty unless the engine is built in, or some handle has loaded it.
std::string engine_name(std::int64_t id);

/// For handles that are made from now on. Each path is a library, or a directory of them.
/// `ABSOLUTE` replaces the earlier paths and those in the environment.
void set_plugin_paths(const std::vector<std::string>& paths,
                      PluginLoadingMode mode = PluginLoadingMode::ADDITIVE);

struct SkippedPlugin {
    std::string path;
    std::string reason;
};

class Handle {
public:
    /// Loads the plugins. They stay loaded until the process ends.
    explicit Handle(Stream stream = nullptr);

    Stream stream() const { return stream_; }
    void set_stream(Stream stream) { stream_ = stream; }

    /// The built-in engines come first, and then the plugins' in the order of loading.
    std::vector<std::int64_t> engine_ids() const;
    const std::vector<std::string>& loaded_plugins() const { return loaded_; }
    const std::vector<SkippedPlugin>& skipped_plugins() const { return skipped_; }

private:
    friend class Graph;

    Stream stream_;
    detail::Engines engines_;
    std::vector<std::string> loaded_;
    std::vector<SkippedPlugin> skipped_;
};

}  // namespace wavetile::graph
