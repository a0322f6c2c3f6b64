// Settings that have a name of ours, and one of hipDNN's or cuDNN's.
#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace wavetile::graph::detail {

/// The value of the first that is set. Some of them name code to load or files to write, so a
/// privileged process sees none.
inline std::string first_variable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const char* value = secure_getenv(name);
        if (value != nullptr && *value != '\0') return value;
    }
    return {};
}

}  // namespace wavetile::graph::detail
