#include "wavetile/graph/handle.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

#include "wavetile/graph/source/engine.hpp"
#include "wavetile/graph/source/environment.hpp"

namespace wavetile::graph {

namespace {

struct PluginRegistry {
    std::mutex guard;
    std::vector<std::string> paths;
    bool reads_environment = true;
    std::map<std::int64_t, std::string> engine_names;
};

PluginRegistry& plugin_registry() {
    // Never destroyed, so that a handle may be made while the program ends.
    static auto* const registry = new PluginRegistry;
    return *registry;
}

std::vector<std::string> plugin_paths() {
    const std::lock_guard lock(plugin_registry().guard);
    std::vector<std::string> paths = plugin_registry().paths;
    if (!plugin_registry().reads_environment) return paths;
    std::istringstream list(detail::first_variable({"WAVETILE_PLUGIN_PATH", "HIPDNN_PLUGIN_DIR"}));
    for (std::string path; std::getline(list, path, ':');) {
        if (!path.empty()) paths.push_back(path);
    }
    return paths;
}

/// In the order of their names, which for a link is the link's. Each path is canonical, so that the
/// loader does not go searching for it and no library is tried twice.
std::vector<std::string> libraries_at(const std::string& given) {
    const std::filesystem::path path = std::filesystem::canonical(given);
    if (!is_directory(path)) return {path};
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.path().extension() == ".so") files.insert(entry.path());
    }
    std::vector<std::string> libraries;
    libraries.reserve(files.size());
    for (const std::filesystem::path& file : files) libraries.push_back(weakly_canonical(file));
    return libraries;
}

}  // namespace

std::string engine_name(std::int64_t id) {
    for (const auto& engine : detail::built_in_engines()) {
        if (engine_id(engine->name()) == id) return engine->name();
    }
    const std::lock_guard lock(plugin_registry().guard);
    const auto found = plugin_registry().engine_names.find(id);
    return found == plugin_registry().engine_names.end() ? "" : found->second;
}

void set_plugin_paths(const std::vector<std::string>& paths, PluginLoadingMode mode) {
    PluginRegistry& registry = plugin_registry();
    const std::lock_guard lock(registry.guard);
    if (mode == PluginLoadingMode::ABSOLUTE) {
        registry.paths.clear();
        registry.reads_environment = false;
    }
    registry.paths.insert(registry.paths.end(), paths.begin(), paths.end());
}

Handle::Handle(Stream stream) : stream_(stream), engines_(detail::built_in_engines()) {
    const auto or_skip = [&](const std::string& path, detail::FunctionRef<void()> work) {
        const Error error = detail::attempt(work);
        if (error.is_good()) return;
        skipped_.push_back({.path = path, .reason = error.err_msg});
        detail::log_message(LogLevel::warning,
                            "the plugin " + path + " is skipped: " + error.err_msg);
    };
    const auto load = [&](const std::string& library) {
        const detail::Engines found = detail::load_plugin(library);
        std::vector<std::int64_t> ids = engine_ids();
        for (const auto& engine : found) {
            ids.push_back(engine_id(engine->name()));
            if (std::ranges::count(ids, ids.back()) == 1) continue;
            detail::fail(ErrorCode::INVALID_VALUE,
                         "there is already an engine " + detail::in_quotes(engine->name()));
        }
        const std::lock_guard lock(plugin_registry().guard);
        for (const auto& engine : found) {
            plugin_registry().engine_names[engine_id(engine->name())] = engine->name();
            engines_.push_back(engine);
        }
        loaded_.push_back(library);
    };
    std::set<std::string> tried;
    for (const std::string& path : plugin_paths()) {
        or_skip(path, [&] {
            for (const std::string& library : libraries_at(path)) {
                if (tried.insert(library).second) or_skip(library, [&] { load(library); });
            }
        });
    }
}

std::vector<std::int64_t> Handle::engine_ids() const {
    std::vector<std::int64_t> ids;
    ids.reserve(engines_.size());
    for (const auto& engine : engines_) ids.push_back(engine_id(engine->name()));
    return ids;
}

}  // namespace wavetile::graph
