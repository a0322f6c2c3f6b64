// Troubles that do not stop the work, such as a cache that cannot be written.
#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace wavetile {

/// It is given one sentence with no line end, may be called from any thread, and must not throw.
using WarningHandler = std::function<void(const std::string&)>;

namespace detail {

struct WarningSink {
    std::mutex guard;
    WarningHandler handler;
};

inline WarningSink& warning_sink() {
    // Never destroyed, so that a warning may be given while the program ends.
    static auto* const sink = new WarningSink;
    return *sink;
}

inline void warn(const std::string& sentence) {
    std::unique_lock lock(warning_sink().guard);
    // A copy is called, so that a handler may itself call the library.
    const WarningHandler handler = warning_sink().handler;
    lock.unlock();
    if (handler) {
        handler(sentence);
    } else {
        std::fprintf(stderr, "wavetile: warning: %s\n", sentence.c_str());
    }
}

/// Stays silent if the process has already given this very sentence.
inline void warn_once(const std::string& sentence) {
    static std::mutex guard;
    static auto* const given = new std::set<std::string>;
    std::unique_lock lock(guard);
    if (!given->insert(sentence).second) return;
    lock.unlock();
    warn(sentence);
}

}  // namespace detail

/// For the whole process. An empty handler restores the default, which writes a line to stderr.
inline void set_warning_handler(WarningHandler handler) {
    const std::lock_guard lock(detail::warning_sink().guard);
    detail::warning_sink().handler = std::move(handler);
}

}  // namespace wavetile
