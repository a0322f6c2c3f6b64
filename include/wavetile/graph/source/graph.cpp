// The public calls of `Graph`. Behind them a graph goes through these stages:
//
//   validation.hpp  sorts and checks the nodes, and fills in types, dims and strides
//   planning.hpp    asks each engine (engine.hpp) for plans, ranks them, and runs the chosen one
//
// A built-in engine makes a plan like this:
//
//   program.hpp           turns the nodes into operations that each suit a kernel
//   fusion.hpp            groups the operations into kernels
//   workspace_layout.hpp  places the values that pass from one kernel to another
//   step.hpp              binds each kernel to one of the library's operations
#include "wavetile/graph/graph.hpp"

#include <algorithm>

#include "wavetile/graph/source/planning.hpp"
#include "wavetile/graph/source/serialisation.hpp"
#include "wavetile/graph/source/validation.hpp"

namespace wavetile::graph {

namespace {

using detail::reported;

const Handle& given_handle(const Handle* handle) {
    if (handle == nullptr) detail::fail(ErrorCode::HANDLE_ERROR, "the handle is null");
    return *handle;
}

detail::PlanRecord record_with(const std::vector<KnobSetting>& settings) {
    detail::PlanRecord record;
    for (const KnobSetting& setting : settings) record.knobs[setting.knobId()] = setting.value();
    return record;
}

/// Rejects a plan that has one of the notes, or if they `are_wanted`, one that lacks one.
template <class Note>
auto note_filter(std::vector<Note> PlanSummary::* list, const std::vector<Note>& notes,
                 bool are_wanted) {
    return [=](const PlanSummary& plan) {
        return std::ranges::any_of(notes, [&](Note note) {
            return (std::ranges::count(plan.*list, note) > 0) != are_wanted;
        });
    };
}

}  // namespace

Graph::Graph(const detail::Conventions& conventions) : conventions_(conventions) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Graph& Graph::set_name(std::string name) {
    description_.name = std::move(name);
    return *this;
}

Graph& Graph::set_io_data_type(DataType type) {
    description_.io_type = type;
    return *this;
}

Graph& Graph::set_intermediate_data_type(DataType type) {
    description_.intermediate_type = type;
    return *this;
}

Graph& Graph::set_compute_data_type(DataType type) {
    description_.compute_type = type;
    return *this;
}

bool Graph::has_operation_graph() const {
    return planning_ && planning_->graph().nodes.size() == description_.nodes.size();
}

detail::Planning& Graph::planning(const char* call, bool is_execution) const {
    if (has_operation_graph()) return *planning_;
    const std::size_t seen = planning_ ? planning_->graph().nodes.size() : 0;
    std::string message = call + std::string(" needs build_operation_graph first");
    if (seen < description_.nodes.size()) {
        message += ", which has not seen " + detail::label_of(description_.nodes[seen]);
    }
    detail::fail(is_execution ? ErrorCode::INVALID_VALUE : conventions_.out_of_order, message);
}

// The life cycle.

Error Graph::validate() {
    return reported([&] { detail::validate_graph(description_, conventions_); });
}

Error Graph::build_operation_graph(Handle* handle) {
    planning_.reset();
    WAVETILE_GRAPH_TRY(validate());
    return reported([&] {
        const detail::Engines& known = given_handle(handle).engines_;
        detail::assign_uids(description_, conventions_);
        planning_ = std::make_unique<detail::Planning>(description_, known, conventions_);
    });
}

Error Graph::create_execution_plans(const Modes& modes) {
    return reported([&] {
        planning("create_execution_plans")
            .create_plans({.modes = modes,
                           .preferred_engine = description_.preferred_engine,
                           .wanted_workspace = workspace_limit_});
    });
}

Error Graph::check_support(Handle* /*handle*/) const {
    return reported([&] { planning("check_support").allowed(filters_, "check_support"); });
}

Error Graph::build_plans(BuildPlanPolicy policy, bool /*is_multithreaded*/) {
    return reported([&] { planning("build_plans").build(filters_, policy); });
}

Error Graph::build_plans(Handle* /*handle*/, BuildPlanPolicy policy, bool is_multithreaded) {
    return build_plans(policy, is_multithreaded);
}

Error Graph::build(Handle* handle, const Modes& modes, BuildPlanPolicy policy,
                   bool is_multithreaded) {
    WAVETILE_GRAPH_TRY(build_operation_graph(handle));
    WAVETILE_GRAPH_TRY(create_execution_plans(modes));
    return build_plans(policy, is_multithreaded);
}

const PlanSummary& Graph::chosen_summary(const char* call) const {
    const detail::Planning& plans = planning(call);
    return plans.plan_at(plans.chosen(call)).summary;
}

Error Graph::get_workspace_size(std::int64_t& bytes) const {
    return reported([&] { bytes = chosen_summary("get_workspace_size").workspace_bytes; });
}

Error Graph::execute(Handle* handle, VariantPack pointers, void* workspace) const {
    return reported([&] {
        const detail::Planning& plans = planning("execute", /*is_execution=*/true);
        plans.execute(plans.chosen("execute"), pointers, workspace, given_handle(handle).stream());
    });
}

// Engines and knobs.

Error Graph::get_ranked_engine_ids(std::vector<std::int64_t>& ids, const Modes& modes) const {
    return reported([&] { ids = planning("get_ranked_engine_ids").ranked_engines(modes); });
}

Error Graph::is_supported_ext(Handle* handle, const Modes& modes) {
    if (!has_operation_graph()) WAVETILE_GRAPH_TRY(build_operation_graph(handle));
    std::vector<std::int64_t> ids;
    return get_ranked_engine_ids(ids, modes);
}

Graph& Graph::set_preferred_engine_id_ext(std::optional<std::int64_t> id) {
    description_.preferred_engine = id;
    return *this;
}

Graph& Graph::set_preferred_engine_id_ext(const std::string& name) {
    return set_preferred_engine_id_ext(name.empty() ? std::nullopt
                                                    : std::optional(engine_id(name)));
}

Error Graph::get_knobs_for_engine(std::int64_t id, std::vector<Knob>& knobs) const {
    return reported([&] { knobs = planning("get_knobs_for_engine").knobs_of(id); });
}

Error Graph::get_knob_lookup_for_engine(std::int64_t id,
                                        std::unordered_map<std::string, Knob>& knobs) const {
    std::vector<Knob> listed;
    WAVETILE_GRAPH_TRY(get_knobs_for_engine(id, listed));
    knobs.clear();
    for (const Knob& knob : listed) knobs.emplace(knob.knobId(), knob);
    return {};
}

Error Graph::create_execution_plan_ext(std::int64_t id, const std::vector<KnobSetting>& settings) {
    return reported([&] {
        planning("create_execution_plan_ext")
            .add_plan(id, record_with(settings), /*replaces=*/true);
    });
}

Error Graph::add_engine(std::int64_t id, const std::vector<KnobSetting>& settings) {
    return reported(
        [&] { planning("add_engine").add_plan(id, record_with(settings), /*replaces=*/false); });
}

// Filters.

Graph& Graph::deselect_plans(std::function<bool(const PlanSummary&)> is_unwanted) {
    filters_.push_back(std::move(is_unwanted));
    return *this;
}

Graph& Graph::deselect_engines(const std::vector<std::string>& names) {
    return deselect_plans(
        [names](const PlanSummary& plan) { return std::ranges::count(names, plan.engine) > 0; });
}

Graph& Graph::deselect_workspace_greater_than(std::int64_t bytes) {
    workspace_limit_ = std::min(bytes, workspace_limit_.value_or(bytes));
    return deselect_plans(
        [bytes](const PlanSummary& plan) { return plan.workspace_bytes > bytes; });
}

Graph& Graph::deselect_shared_mem_greater_than(std::int64_t bytes) {
    return deselect_plans([bytes](const PlanSummary& plan) { return plan.lds_bytes > bytes; });
}

Graph& Graph::select_behavior_notes(const std::vector<BehaviorNote>& notes) {
    return deselect_plans(note_filter(&PlanSummary::behavior_notes, notes, /*are_wanted=*/true));
}

Graph& Graph::deselect_behavior_notes(const std::vector<BehaviorNote>& notes) {
    return deselect_plans(note_filter(&PlanSummary::behavior_notes, notes, /*are_wanted=*/false));
}

Graph& Graph::select_numeric_notes(const std::vector<NumericalNote>& notes) {
    return deselect_plans(note_filter(&PlanSummary::numerical_notes, notes, /*are_wanted=*/true));
}

Graph& Graph::deselect_numeric_notes(const std::vector<NumericalNote>& notes) {
    return deselect_plans(note_filter(&PlanSummary::numerical_notes, notes, /*are_wanted=*/false));
}

// Plans.

std::int64_t Graph::get_execution_plan_count() const {
    return planning_ ? planning_->plan_count() : 0;
}

Error Graph::build_plan_at_index(std::int64_t index) {
    return reported([&] { planning("build_plan_at_index").choose(index, filters_); });
}

Error Graph::execute_plan_at_index(Handle* handle, VariantPack pointers, void* workspace,
                                   std::int64_t index) const {
    return reported([&] {
        planning("execute_plan_at_index", /*is_execution=*/true)
            .execute(index, pointers, workspace, given_handle(handle).stream());
    });
}

Error Graph::describe_plan_at_index(std::int64_t index, PlanSummary& summary) const {
    return reported([&] { summary = planning("describe_plan_at_index").plan_at(index).summary; });
}

Error Graph::describe_plan(PlanSummary& summary) const {
    return reported([&] { summary = chosen_summary("describe_plan"); });
}

Error Graph::get_plan_name(std::string& name) const {
    return reported([&] { name = chosen_summary("get_plan_name").name(); });
}

Error Graph::get_execution_plan_engine_id(std::int64_t& id) const {
    return reported([&] { id = engine_id(chosen_summary("get_execution_plan_engine_id").engine); });
}

std::int64_t Graph::get_autotune_workspace_size() const {
    std::int64_t bytes = 0;
    for (std::int64_t index = 0; index < get_execution_plan_count(); ++index) {
        bytes = std::max(bytes, planning_->plan_at(index).summary.workspace_bytes);
    }
    return bytes;
}

Error Graph::autotune(Handle* handle, VariantPack pointers, void* workspace) {
    return reported([&] {
        planning("autotune").autotune(filters_, pointers, workspace, given_handle(handle).stream());
    });
}

// Serialisation.

std::string Graph::json_text(bool holds_plan) const {
    if (holds_plan) {
        const char* call = "serialising a plan";
        const detail::Planning& plans = planning(call);
        return detail::to_json(plans.graph(), &plans.plan_at(plans.chosen(call)).record);
    }
    // The copy shares the tensors, so the caller sees the uids that are written.
    detail::Description graph = description_;
    detail::validate_graph(graph, conventions_);
    detail::assign_uids(graph, conventions_);
    return detail::to_json(graph, nullptr);
}

Error Graph::serialize(std::string& json) const {
    return reported([&] { json = json_text(/*holds_plan=*/false); });
}

Error Graph::serialize(Bytes& bytes) const {
    const bool holds_plan = conventions_.bytes_hold_plan && planning_ && planning_->has_chosen();
    return reported([&] { bytes = detail::framed(json_text(holds_plan)); });
}

Error Graph::serialize_compiled_plan(Bytes& bytes) const {
    return reported([&] { bytes = detail::framed(json_text(/*holds_plan=*/true)); });
}

Error Graph::deserialize(Handle* handle, const std::string& json) {
    Graph read(conventions_);
    std::optional<detail::PlanRecord> plan;
    WAVETILE_GRAPH_TRY(reported([&] {
        detail::StoredGraph stored = detail::from_json(json);
        read.description_ = std::move(stored.graph);
        plan = std::move(stored.plan);
    }));
    WAVETILE_GRAPH_TRY(handle != nullptr ? read.build_operation_graph(handle) : read.validate());
    if (handle != nullptr && plan) {
        WAVETILE_GRAPH_TRY(reported([&] {
            detail::concerning(
                [&] { return "the stored plan of " + detail::in_quotes(plan->engine); },
                [&] {
                    read.planning_->add_plan(engine_id(plan->engine), *plan, /*replaces=*/true);
                    read.planning_->choose(0, filters_);
                });
        }));
    }
    description_ = std::move(read.description_);
    planning_ = std::move(read.planning_);
    return {};
}

Error Graph::deserialize(Handle* handle, const Bytes& bytes) {
    std::string json;
    WAVETILE_GRAPH_TRY(reported([&] { json = detail::unframed(bytes); }));
    return deserialize(handle, json);
}

}  // namespace wavetile::graph
