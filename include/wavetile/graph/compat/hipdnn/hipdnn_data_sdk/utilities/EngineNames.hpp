// hipDNN's conversions between an engine's name and its id.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "wavetile/graph/handle.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace hipdnn_data_sdk::utilities {

constexpr std::int64_t engineNameToId(std::string_view name) {
    return wavetile::graph::engine_id(name);
}

inline std::string getEngineNameFromId(std::int64_t id) {
    std::string name = wavetile::graph::engine_name(id);
    if (name.empty()) throw std::out_of_range("no engine has the id " + std::to_string(id));
    return name;
}

}  // namespace hipdnn_data_sdk::utilities
// NOLINTEND(readability-identifier-naming)

#define HIPDNN_REGISTER_ENGINE(engine)                    \
    inline constexpr const char* engine##_NAME = #engine; \
    inline constexpr std::int64_t engine##_ID = ::wavetile::graph::engine_id(#engine);
