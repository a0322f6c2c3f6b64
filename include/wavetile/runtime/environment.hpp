// Reading the environment. docs/environment.md lists the variables.
#pragma once

#include <cstdlib>
#include <string>

namespace wavetile::detail {

/// A variable that is not set reads as an empty one.
inline std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace wavetile::detail
