// cuDNN's names and defaults, on wavetile's graphs.
#pragma once

#include <algorithm>
#include <cassert>
#include <iostream>

#include "wavetile/graph/compat/cudnn/handle_calls.hpp"

#if !defined(CUDNN_FRONTEND_SKIP_JSON_LIB) && __has_include(<nlohmann/json.hpp>)
#include "wavetile/runtime/json.hpp"
using json = nlohmann::json;  // NOLINT(readability-identifier-naming)
#endif

#define CUDNN_FRONTEND_VERSION 12300
#define CHECK_CUDNN_FRONTEND_ERROR(expression) WAVETILE_GRAPH_TRY(expression)

// NOLINTBEGIN(readability-identifier-naming, google-build-using-namespace)
namespace cudnn_frontend {

using namespace wavetile::graph::detail::compat::frontend_names;
// Declared here as well, since the C library has an `error_t` that would otherwise be as near.
using wavetile::graph::detail::compat::frontend_names::error_t;

WAVETILE_GRAPH_ENUM(KnobType_t, NOT_SET, SWIZZLE, TILE_SIZE, EDGE, MULTIPLY, SPLIT_K_BUF, TILEK,
                    STAGES, REDUCTION_MODE, SPLIT_K_SLC, IDX_MODE, SPECFILT, KERNEL_CFG, WORKSPACE,
                    TILE_CGA_M, TILE_CGA_N, BLOCK_SIZE, OCCUPANCY, ARRAY_SIZE_PER_THREAD,
                    SPLIT_COLS, TILE_ROWS, TILE_COLS, LOAD_SIZE, CTA_COUNT, STREAM_K, SPLIT_P_SLC,
                    TILE_M, TILE_N, WARP_SPEC_CFG)

struct Knob {
    KnobType_t type = KnobType_t::NOT_SET;
    std::int64_t maxValue = 0;
    std::int64_t minValue = 0;
    std::int64_t stride = 1;
};

/// Every graph shares the library's cache, so this holds nothing.
class KernelCache {};

namespace detail {

inline std::size_t get_backend_version() { return cudnnGetVersion(); }

/// `NOT_SET` for a knob that cuDNN has no name for.
inline KnobType_t type_of(const wavetile::graph::Knob& knob) {
    namespace knobs = wavetile::graph::knobs;
    if (knob.knobId() == knobs::instance) return KnobType_t::KERNEL_CFG;
    if (knob.knobId() == knobs::split_k) return KnobType_t::SPLIT_K_SLC;
    return knob.knobId() == knobs::workspace_limit ? KnobType_t::WORKSPACE : KnobType_t::NOT_SET;
}

/// A knob that takes names is set by their places in this list. Null for the others.
inline const std::vector<std::string>* names_of(const wavetile::graph::Knob& knob) {
    const auto* names = dynamic_cast<const wavetile::graph::StringConstraint*>(knob.constraint());
    return names != nullptr ? &names->getValidValues() : nullptr;
}

}  // namespace detail

namespace graph {

using namespace wavetile::graph::detail::compat::graph_names;

/// A scalar's value is an argument of its kernel either way.
enum class ScalarType { RUNTIME_PARAM, COMPILE_TIME_CONST };

/// Engines go by their places in the ranking of `HeurMode_t::FALLBACK`.
class Graph : public wavetile::graph::Graph {
    using Base = wavetile::graph::Graph;

public:
    Graph() : Base(conventions()) {}

    // These give this class back, so that its own setters can follow.
    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
    Graph& set_name(std::string name) { return self(Base::set_name(std::move(name))); }
    Graph& set_io_data_type(DataType_t type) { return self(Base::set_io_data_type(type)); }
    Graph& set_compute_data_type(DataType_t type) {
        return self(Base::set_compute_data_type(type));
    }
    Graph& set_intermediate_data_type(DataType_t type) {
        return self(Base::set_intermediate_data_type(type));
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)
    /// Kernels take their sizes as arguments and are cached, whatever these two say.
    Graph& set_dynamic_shape_enabled(bool /*is_enabled*/) { return *this; }
    Graph& set_kernel_cache(const std::shared_ptr<KernelCache>& /*cache*/) { return *this; }

    using Base::tensor;
    static std::shared_ptr<Tensor_attributes> tensor(const Tensor_attributes& scalar,
                                                     ScalarType /*kind*/) {
        return tensor(scalar);
    }

    error_t query_tensor_attributes_of_uid(std::int64_t uid, Tensor_attributes& attributes) const {
        for (const auto& tensor : description_.tensors()) {
            if (!tensor->has_uid() || tensor->get_uid() != uid) continue;
            attributes = *tensor;
            return {};
        }
        return {error_code_t::INVALID_VALUE, "no tensor has the uid " + std::to_string(uid)};
    }

    /// The JSON, or for a graph that is not valid the reason.
    std::string print() const {
        std::string text;
        const error_t error = serialize(text);
        return error.is_good() ? text : error.get_message();
    }
    std::size_t key() const { return std::hash<std::string>{}(print()); }

    error_t get_engine_count(std::int64_t& count) const {
        std::vector<std::int64_t> ids;
        WAVETILE_GRAPH_TRY(get_ranked_engine_ids(ids, {HeurMode_t::FALLBACK}));
        count = static_cast<std::int64_t>(ids.size());
        return {};
    }

    error_t get_knobs_for_engine(std::int64_t index, std::vector<Knob>& knobs) const {
        Engine engine;
        WAVETILE_GRAPH_TRY(find_engine(index, engine));
        knobs.clear();
        for (const auto& own : engine.knobs) {
            Knob knob{detail::type_of(own)};
            if (knob.type == KnobType_t::NOT_SET) continue;
            if (const auto* names = detail::names_of(own)) {
                knob.maxValue = static_cast<std::int64_t>(names->size()) - 1;
            } else {
                const auto& range =
                    dynamic_cast<const wavetile::graph::IntConstraint&>(*own.constraint());
                knob.minValue = range.getMinValue();
                knob.maxValue = range.getMaxValue();
            }
            knobs.push_back(knob);
        }
        return {};
    }

    /// Adds a plan to those that there are.
    error_t create_execution_plan(std::int64_t index,
                                  const std::unordered_map<KnobType_t, std::int64_t>& values) {
        Engine engine;
        WAVETILE_GRAPH_TRY(find_engine(index, engine));
        std::vector<wavetile::graph::KnobSetting> settings;
        for (const auto& [type, value] : values) {
            const auto own = std::find_if(
                engine.knobs.begin(), engine.knobs.end(),
                [wanted = type](const auto& knob) { return detail::type_of(knob) == wanted; });
            const std::string label = "knob " + wavetile::graph::name_of(type);
            if (own == engine.knobs.end() || type == KnobType_t::NOT_SET) {
                return {error_code_t::INVALID_VALUE,
                        "the engine has no " + label + " for this graph"};
            }
            const auto* names = detail::names_of(*own);
            if (names == nullptr) {
                settings.emplace_back(own->knobId(), value);
            } else if (static_cast<std::size_t>(value) < names->size()) {
                settings.emplace_back(own->knobId(), (*names)[value]);
            } else {
                return {error_code_t::INVALID_VALUE, label + " is " + std::to_string(value) +
                                                         ", but must be from 0 to " +
                                                         std::to_string(names->size() - 1)};
            }
        }
        return add_engine(engine.id, settings);
    }

    using Base::build_plan_at_index;
    error_t build_plan_at_index(cudnnHandle_t /*handle*/, std::int64_t index) {
        return build_plan_at_index(index);
    }

    /// The forms that return a number give 0 for a failure.
    using Base::get_workspace_size;
    std::int64_t get_workspace_size() const {
        std::int64_t bytes = 0;
        get_workspace_size(bytes);
        return bytes;
    }
    error_t get_workspace_size_plan_at_index(std::int64_t index, std::int64_t& bytes) const {
        wavetile::graph::PlanSummary plan;
        WAVETILE_GRAPH_TRY(describe_plan_at_index(index, plan));
        bytes = plan.workspace_bytes;
        return {};
    }
    std::int64_t get_workspace_size_plan_at_index(std::int64_t index) const {
        std::int64_t bytes = 0;
        get_workspace_size_plan_at_index(index, bytes);
        return bytes;
    }

    error_t get_plan_name_at_index(std::int64_t index, std::string& name) const {
        wavetile::graph::PlanSummary plan;
        WAVETILE_GRAPH_TRY(describe_plan_at_index(index, plan));
        name = plan.name();
        return {};
    }
    error_t get_behavior_notes(std::vector<BehaviorNote_t>& notes) const {
        wavetile::graph::PlanSummary plan;
        WAVETILE_GRAPH_TRY(describe_plan(plan));
        notes = plan.behavior_notes;
        return {};
    }

    /// A plan that has been built has its kernels loaded, so this only checks that there is one.
    error_t warmup(cudnnHandle_t /*handle*/) const {
        std::int64_t bytes = 0;
        return get_workspace_size(bytes);
    }

    friend std::ostream& operator<<(std::ostream& out, const Graph& graph) {
        return out << graph.print();
    }

private:
    struct Engine {
        std::int64_t id = 0;
        std::vector<wavetile::graph::Knob> knobs;
    };

    static wavetile::graph::detail::Conventions conventions() {
        wavetile::graph::detail::Conventions own;
        own.gives_channels_last = true;
        own.reduction_has_default_dims = true;
        own.bytes_hold_plan = true;
        own.first_uid = 1;
        own.heuristic = HeurMode_t::A;
        return own;
    }

    static Graph& self(Base& graph) { return static_cast<Graph&>(graph); }

    error_t find_engine(std::int64_t index, Engine& engine) const {
        std::vector<std::int64_t> ids;
        WAVETILE_GRAPH_TRY(get_ranked_engine_ids(ids, {HeurMode_t::FALLBACK}));
        if (static_cast<std::size_t>(index) >= ids.size()) {
            return {error_code_t::INVALID_VALUE, "the engine's index is " + std::to_string(index) +
                                                     ", but there are " +
                                                     std::to_string(ids.size())};
        }
        engine.id = ids[index];
        return Base::get_knobs_for_engine(engine.id, engine.knobs);
    }
};

}  // namespace graph

}  // namespace cudnn_frontend
// NOLINTEND(readability-identifier-naming, google-build-using-namespace)
