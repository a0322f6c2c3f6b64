// An operation graph, and its life cycle from `validate` to `execute`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "wavetile/graph/builder.hpp"
#include "wavetile/graph/handle.hpp"
#include "wavetile/graph/knobs.hpp"
#include "wavetile/graph/plan_summary.hpp"

namespace wavetile::graph {

namespace detail {
class Planning;
using Filters = std::vector<std::function<bool(const PlanSummary&)>>;
}  // namespace detail

/// The memory for one run: a pointer for each tensor that is not virtual and has no value. It only
/// refers to the caller's map.
struct VariantPack {
    using ByUid = std::unordered_map<std::int64_t, void*>;
    using ByTensor = std::unordered_map<TensorPointer, void*>;
    // NOLINTBEGIN(google-explicit-constructor)
    VariantPack(const ByUid& pointers) : by_uid(&pointers) {}
    VariantPack(const ByTensor& pointers) : by_tensor(&pointers) {}
    // NOLINTEND(google-explicit-constructor)

    const ByUid* by_uid = nullptr;
    const ByTensor* by_tensor = nullptr;
};

/// A built graph may be executed from many threads at once, each with its own workspace.
class Graph : public detail::Builder {
public:
    /// An empty list stands for the default mode.
    using Modes = std::vector<HeuristicMode>;
    using Bytes = std::vector<std::uint8_t>;

    Graph() : Graph(detail::Conventions{}) {}
    explicit Graph(const detail::Conventions& conventions);
    Graph(Graph&& other) noexcept;
    Graph& operator=(Graph&& other) noexcept;
    ~Graph();

    Graph& set_name(std::string name);
    Graph& set_io_data_type(DataType type);
    Graph& set_intermediate_data_type(DataType type);
    Graph& set_compute_data_type(DataType type);
    const std::string& get_name() const { return description_.name; }
    DataType get_io_data_type() const { return description_.io_type; }
    DataType get_intermediate_data_type() const { return description_.intermediate_type; }
    DataType get_compute_data_type() const { return description_.compute_type; }

    // The life cycle, in order.

    /// Sorts and checks the nodes, and fills in types, dims and strides.
    Error validate();
    /// Validates, and gives out uids. Plans do not see later changes to the tensors.
    Error build_operation_graph(Handle* handle);
    /// Ranks the ways to run the graph. It compiles nothing.
    Error create_execution_plans(const Modes& modes = {});
    /// Whether the filters leave a plan.
    Error check_support(Handle* handle = nullptr) const;
    /// Compiles the first plan that will compile, or all of them, on the current device.
    /// `is_multithreaded` is accepted and has no effect.
    Error build_plans(BuildPlanPolicy policy = BuildPlanPolicy::HEURISTICS_CHOICE,
                      bool is_multithreaded = false);
    Error build_plans(Handle* handle, BuildPlanPolicy policy = BuildPlanPolicy::HEURISTICS_CHOICE,
                      bool is_multithreaded = false);
    /// All of the above.
    Error build(Handle* handle, const Modes& modes = {},
                BuildPlanPolicy policy = BuildPlanPolicy::HEURISTICS_CHOICE,
                bool is_multithreaded = false);
    Error get_workspace_size(std::int64_t& bytes) const;
    /// Only launches, on the handle's stream. The workspace is aligned to 16 bytes.
    Error execute(Handle* handle, VariantPack pointers, void* workspace) const;

    // Engines and knobs. Those that return an error need `build_operation_graph`.

    Error get_ranked_engine_ids(std::vector<std::int64_t>& ids, const Modes& modes = {}) const;
    /// Also does the first two steps, if they have not been done.
    Error is_supported_ext(Handle* handle, const Modes& modes = {});
    /// If that engine cannot run the graph, the ranking stands and a warning is logged.
    Graph& set_preferred_engine_id_ext(std::optional<std::int64_t> id);
    Graph& set_preferred_engine_id_ext(const std::string& name);
    std::optional<std::int64_t> get_preferred_engine_id_ext() const {
        return description_.preferred_engine;
    }
    Error get_knobs_for_engine(std::int64_t id, std::vector<Knob>& knobs) const;
    Error get_knob_lookup_for_engine(std::int64_t id,
                                     std::unordered_map<std::string, Knob>& knobs) const;
    /// In place of `create_execution_plans`. A knob that the engine lacks is skipped with a
    /// warning.
    Error create_execution_plan_ext(std::int64_t id, const std::vector<KnobSetting>& settings);
    /// Likewise, but it keeps the plans that there are.
    Error add_engine(std::int64_t id, const std::vector<KnobSetting>& settings = {});

    // Filters. A plan that one rejects keeps its index, but is never built.

    Graph& deselect_plans(std::function<bool(const PlanSummary&)> is_unwanted);
    Graph& deselect_engines(const std::vector<std::string>& names);
    Graph& deselect_workspace_greater_than(std::int64_t bytes);
    Graph& deselect_shared_mem_greater_than(std::int64_t bytes);
    Graph& select_behavior_notes(const std::vector<BehaviorNote>& notes);
    Graph& deselect_behavior_notes(const std::vector<BehaviorNote>& notes);
    Graph& select_numeric_notes(const std::vector<NumericalNote>& notes);
    Graph& deselect_numeric_notes(const std::vector<NumericalNote>& notes);

    // Plans by their place in the ranking.

    std::int64_t get_execution_plan_count() const;
    /// `execute` then runs that plan.
    Error build_plan_at_index(std::int64_t index);
    Error execute_plan_at_index(Handle* handle, VariantPack pointers, void* workspace,
                                std::int64_t index) const;
    Error describe_plan_at_index(std::int64_t index, PlanSummary& summary) const;
    /// Describes the plan that `execute` runs.
    Error describe_plan(PlanSummary& summary) const;
    Error get_plan_name(std::string& name) const;
    Error get_execution_plan_engine_id(std::int64_t& id) const;

    /// The most that any plan needs.
    std::int64_t get_autotune_workspace_size() const;
    /// Builds and times every plan, puts them in order of speed, and picks the first. Each runs
    /// several times on these tensors.
    Error autotune(Handle* handle, VariantPack pointers, void* workspace);

    // Serialisation. Writing validates the graph and gives out uids. Reading validates it, and
    // with a handle also builds the operation graph and any plan that was stored. If it fails,
    // this graph is left as it was.

    Error serialize(std::string& json) const;
    Error serialize(Bytes& bytes) const;
    /// The graph with the choices of its built plan. Kernels are in the cache, not in the bytes.
    Error serialize_compiled_plan(Bytes& bytes) const;
    Error deserialize(const std::string& json) { return deserialize(nullptr, json); }
    Error deserialize(const Bytes& bytes) { return deserialize(nullptr, bytes); }
    Error deserialize(Handle* handle, const std::string& json);
    Error deserialize(Handle* handle, const Bytes& bytes);

    /// For nlohmann/json's types, which this header then need not include.
    template <class Json, class = typename Json::json_pointer>
    Error serialize(Json& json) const {
        std::string text;
        WAVETILE_GRAPH_TRY(serialize(text));
        json = Json::parse(text);
        return {};
    }
    template <class Json, class = typename Json::json_pointer>
    Error deserialize(Handle* handle, const Json& json) {
        return deserialize(handle, json.dump(-1, ' ', false, Json::error_handler_t::replace));
    }
    template <class Json, class = typename Json::json_pointer>
    Error deserialize(const Json& json) {
        return deserialize(nullptr, json);
    }

private:
    /// Whether `build_operation_graph` has seen every node.
    bool has_operation_graph() const;
    /// Fails without an operation graph. `call` is for the message. `is_execution` is for the code,
    /// since hipDNN gives `execute` another than it gives the other calls.
    detail::Planning& planning(const char* call, bool is_execution = false) const;
    const PlanSummary& chosen_summary(const char* call) const;
    std::string json_text(bool holds_plan) const;

    detail::Conventions conventions_;
    detail::Filters filters_;
    std::optional<std::int64_t> workspace_limit_;
    std::unique_ptr<detail::Planning> planning_;
};

}  // namespace wavetile::graph
