// A graph, and perhaps its plan, as JSON and as bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/graph/source/engine.hpp"

namespace wavetile::graph::detail {

/// The graph is valid, and has its uids. `plan` may be null.
std::string to_json(const Description& graph, const PlanRecord* plan);

struct StoredGraph {
    /// It is yet to be validated.
    Description graph;
    std::optional<PlanRecord> plan;
};

StoredGraph from_json(const std::string& text);

/// Puts a header with the length and a checksum before the JSON, so that damaged bytes are not
/// taken for some other graph.
std::vector<std::uint8_t> framed(const std::string& json);
std::string unframed(const std::vector<std::uint8_t>& bytes);

}  // namespace wavetile::graph::detail
