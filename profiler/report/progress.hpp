// One line on a terminal that says how far a long run has come.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <string>

namespace wavetile::profiler {

/// Writes nothing unless its file is a terminal. For one thread at a time.
class Progress {
public:
    explicit Progress(std::size_t total, int descriptor = STDERR_FILENO);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    /// `done` items are finished, and `item` is under way. The time left follows the pace since
    /// the first call, so that a resumed run may start above 0.
    void show(std::size_t done, const std::string& item);

    /// Call it before printing anything else. The next `show` brings the line back.
    void clear();

private:
    std::size_t total_;
    int descriptor_;
    bool is_terminal_;
    bool is_shown_ = false;
    bool has_started_ = false;
    std::size_t done_at_start_ = 0;
    std::chrono::steady_clock::time_point start_{};
};

}  // namespace wavetile::profiler
