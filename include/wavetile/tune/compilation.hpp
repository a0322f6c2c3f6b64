// What it took to get a kernel that was not in the program.
#pragma once

#include <string>

namespace wavetile {

struct Compilation {
    /// Its name and version.
    std::string compiler;
    /// It came from the cache on the disk, or from an earlier plan of this process.
    bool was_cached = false;
    double milliseconds = 0;
};

}  // namespace wavetile
