// Reading the environment. docs/environment.md lists the variables.
#pragma once

#include <cstdlib>
#include <string>

namespace wavetile::detail {

/// A variable that is not set reads as an empty one. So does every one in a privileged process,
/// since they name code to run and files to write.
inline std::string environment(const char* name) {
    const char* value = secure_getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace wavetile::detail
