// What the tuner remembers about one problem on one device.
#pragma once

#include <string>

#include "wavetile/core/traits.hpp"

namespace wavetile::tune {

/// `device` and `problem` are the key, and are compared byte for byte. All text is UTF-8.
struct Entry {
    std::string device{};    ///< Such as "sm_90a/132/NVIDIA H100 80GB HBM3" or "emulated gfx908".
    std::string problem{};   ///< A readable key.
    std::string solution{};  ///< A name, never an index.
    double milliseconds = 0;
    bool is_complete = true;  ///< False if the search ran out of time, or a candidate failed.
    std::string version{};    ///< Of the library that wrote it; informative only.

    bool operator==(const Entry&) const = default;
};

/// A line of a results file that holds no entry that this release can use.
struct SkippedLine {
    Long number = 0;  ///< From 1.
    std::string reason{};
};

namespace detail {

/// Of two searches for one key, a complete one is the better, and then the faster.
inline bool is_better(const Entry& entry, const Entry& other) {
    if (entry.is_complete != other.is_complete) return entry.is_complete;
    return entry.milliseconds < other.milliseconds;
}

}  // namespace detail

}  // namespace wavetile::tune
