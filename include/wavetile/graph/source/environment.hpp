// Settings that have a name of ours, and one of hipDNN's or cuDNN's.
#pragma once

#include <initializer_list>
#include <string>

#include "wavetile/runtime/environment.hpp"

namespace wavetile::graph::detail {

/// The value of the first that is set.
inline std::string first_variable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        std::string value = wavetile::detail::environment(name);
        if (!value.empty()) return value;
    }
    return {};
}

}  // namespace wavetile::graph::detail
