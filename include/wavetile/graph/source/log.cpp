#include "wavetile/graph/log.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>

#include "wavetile/graph/source/environment.hpp"
#include "wavetile/runtime/warning.hpp"

namespace wavetile::graph {

namespace {

struct LogSink {
    std::mutex guard;
    LogHandler handler;
};

LogSink& log_sink() {
    // Never destroyed, so that a graph may be used while the program ends.
    static auto* const sink = new LogSink;
    return *sink;
}

/// "info", "warn", "error" or "off". Empty if the level is unset or unknown.
std::string level_in_environment() {
    std::string level = detail::first_variable({"WAVETILE_GRAPH_LOG_LEVEL", "HIPDNN_LOG_LEVEL"});
    if (level == "warning") return "warn";
    if (level == "fatal") return "off";
    if (level == "info" || level == "warn" || level == "error" || level == "off") return level;
    const std::string cudnn = detail::first_variable({"CUDNN_FRONTEND_LOG_INFO"});
    return cudnn.empty() || cudnn == "0" ? "" : "info";
}

void write_log_line(const std::string& line) {
    const std::string path = detail::first_variable(
        {"WAVETILE_GRAPH_LOG_FILE", "HIPDNN_LOG_FILE", "CUDNN_FRONTEND_LOG_FILE"});
    const bool is_file = !path.empty() && path != "stdout" && path != "stderr";
    std::FILE* const file = is_file ? std::fopen(path.c_str(), "ae") : nullptr;
    std::fputs(line.c_str(), file != nullptr ? file : path == "stdout" ? stdout : stderr);
    if (file != nullptr) std::fclose(file);
}

}  // namespace

void set_log_handler(LogHandler handler) {
    const std::lock_guard lock(log_sink().guard);
    log_sink().handler = std::move(handler);
}

void detail::log_message(LogLevel level, const std::string& message) {
    std::unique_lock lock(log_sink().guard);
    // A copy is called, so that a handler may itself call the library.
    const LogHandler handler = log_sink().handler;
    lock.unlock();
    if (handler) {
        handler(level, message);
        return;
    }
    const std::string least = level_in_environment();
    // Errors are returned anyway, so only warnings would otherwise go unseen.
    if (least.empty() && level == LogLevel::warning) wavetile::detail::warn(message);
    if (least == "info" || (least == "warn" && level != LogLevel::info) ||
        (least == "error" && level == LogLevel::error)) {
        constexpr const char* names[] = {"info", "warning", "error"};
        write_log_line(std::string("wavetile: ") + names[static_cast<int>(level)] + ": " + message +
                       '\n');
    }
}

}  // namespace wavetile::graph
