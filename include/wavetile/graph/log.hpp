// The graphs' log: warnings, plans that were built, and the errors that calls return.
#pragma once

#include <functional>
#include <string>

namespace wavetile::graph {

enum class LogLevel { info, warning, error };

/// It may be called from any thread, and must not throw.
using LogHandler = std::function<void(LogLevel, const std::string&)>;

/// For the whole process. It is given every message, whatever the environment says. An empty one
/// restores the default.
void set_log_handler(LogHandler handler);

namespace detail {

void log_message(LogLevel level, const std::string& message);

}  // namespace detail

}  // namespace wavetile::graph
