// Text that was made at run time, such as a path or a compiler's log, for a `Status` to refer to.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace wavetile::detail {

/// The text lasts as long as the program. Equal texts are kept once, so a failure that repeats
/// takes no more memory.
inline const char* kept(std::string text) {
    static std::mutex guard;
    // Never destroyed, so that a status may be read while the program ends.
    static auto* const texts = new std::set<std::string>;
    const std::lock_guard lock(guard);
    return texts->insert(std::move(text)).first->c_str();
}

}  // namespace wavetile::detail
