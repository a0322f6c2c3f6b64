// One line on a terminal that says how far a long run has come.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

namespace wavetile::profiler {

/// Writes to stderr, and only if that is a terminal. The line makes way for whatever the program
/// prints to the terminal through C's or C++'s streams. Only one may exist at a time.
class Progress {
public:
    explicit Progress(std::size_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// `done` items are finished, and `item` is under way. The time left follows the pace since
    /// the first call, so that a resumed run may start above 0.
    void show(std::size_t done, const std::string& item);

    /// For output that reaches the terminal another way, such as a child process's or `tee`'s.
    /// The next `show` brings the line back.
    void clear();

private:
    struct Start {
        std::chrono::steady_clock::time_point time;
        std::size_t done;
    };

    std::size_t total_;
    bool is_terminal_;
    std::optional<Start> start_;
};

/// Such as "45 s", "12 min" or "2 h 5 min".
std::string rough_duration(double seconds);

}  // namespace wavetile::profiler
