#include "wavetile/graph/source/planning.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "wavetile/graph/source/environment.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/replay.hpp"

namespace wavetile::graph::detail {

namespace {

FrozenGraph frozen(Description graph) {
    std::map<TensorPointer, TensorPointer> copies;
    for (const TensorPointer& tensor : graph.tensors()) copies[tensor] = Builder::tensor(*tensor);
    for (Node& node : graph.nodes) {
        for (Slots* slots : {&node.inputs, &node.outputs}) {
            for (auto& [slot, tensor] : *slots) tensor = copies.at(tensor);
        }
    }
    return std::make_shared<const Description>(std::move(graph));
}

bool is_rejected(const ExecutionPlan& plan, const Filters& filters) {
    return std::ranges::any_of(filters, [&](const auto& rejects) { return rejects(plan.summary); });
}

/// The least of several runs, after one that warms the caches.
double fastest_milliseconds(FunctionRef<void()> run, Stream stream) {
    const int runs = require(current_device()).is_emulated ? 1 : 10;
    run();
    double least = std::numeric_limits<double>::infinity();
    for (int turn = 0; turn < runs; ++turn) {
        const auto queue = [&](Stream /*stream*/) {
            run();
            return Status{};
        };
        least = min(least, require(wavetile::detail::Replay::milliseconds_of(queue, stream)));
    }
    return least;
}

}  // namespace

Planning::Planning(const Description& graph, Engines engines, const Conventions& conventions)
    : graph_(frozen(graph)), engines_(std::move(engines)), conventions_(conventions) {
    for (const TensorPointer& tensor : graph.tensors()) originals_[tensor->get_uid()] = tensor;
    for (const TensorPointer& tensor : graph_->tensors()) {
        if (is_in_variant_pack(*tensor)) variant_pack_tensors_.push_back(tensor);
    }
}

std::vector<Planning::Candidate> Planning::ranked(const Ranking& ranking,
                                                  bool has_alternatives) const {
    std::vector<Candidate> all;
    std::set<std::string> names;
    Error first_refusal;
    for (const HeuristicMode mode :
         ranking.modes.empty() ? Graph::Modes{conventions_.heuristic} : ranking.modes) {
        // Plans with the same key stay in the order of their engines.
        std::multimap<double, std::unique_ptr<ExecutionPlan>> found;
        for (const auto& engine : engines_) {
            PlanRequest request{
                .record = {.engine = engine->name()},
                .uses_stored_results = mode == HeuristicMode::B || mode == HeuristicMode::FALLBACK,
                .wanted_workspace = ranking.wanted_workspace};
            const Error refusal = attempt([&] {
                for (; request.rank < (has_alternatives ? engine->plan_count() : 1);
                     ++request.rank) {
                    auto plan = engine->plan(graph_, request);
                    const double key =
                        mode == HeuristicMode::FALLBACK ? 0 : plan->summary.estimated_microseconds;
                    if (names.insert(plan->summary.name()).second) {
                        found.emplace(key, std::move(plan));
                    }
                }
            });
            if (refusal.is_good()) continue;
            log_message(LogLevel::info,
                        engine->name() + " cannot run the graph: " + refusal.err_msg);
            if (first_refusal.is_good()) first_refusal = refusal;
        }
        for (auto& [key, plan] : found) all.push_back({.plan = std::move(plan)});
    }
    if (all.empty()) {
        fail(first_refusal.code, "no engine can run the graph: " + first_refusal.err_msg);
    }
    return all;
}

std::vector<std::int64_t> Planning::ranked_engines(const Graph::Modes& modes) const {
    std::vector<std::int64_t> ids;
    for (const Candidate& candidate : ranked({.modes = modes}, /*has_alternatives=*/false)) {
        const std::int64_t id = engine_id(candidate.plan->summary.engine);
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
    }
    return ids;
}

void Planning::create_plans(const Ranking& ranking) {
    candidates_ = ranked(ranking, /*has_alternatives=*/true);
    chosen_.reset();
    const std::string usual = first_variable({"WAVETILE_DEFAULT_ENGINE", "HIPDNN_DEFAULT_ENGINE"});
    const auto put_first = [&](std::int64_t id, const std::string& label) {
        const auto found = std::ranges::find(candidates_, id, [](const Candidate& candidate) {
            return engine_id(candidate.plan->summary.engine);
        });
        if (found != candidates_.end()) {
            std::rotate(candidates_.begin(), found, found + 1);
        } else {
            log_message(LogLevel::warning, label + " cannot run the graph, so it is passed over");
        }
    };
    if (!usual.empty()) put_first(engine_id(usual), "the default engine " + in_quotes(usual));
    if (const auto id = ranking.preferred_engine) {
        const std::string name = engine_name(*id);
        put_first(*id,
                  "the preferred engine " + (name.empty() ? std::to_string(*id) : in_quotes(name)));
    }
}

const Engine& Planning::engine_with(std::int64_t id) const {
    for (const auto& engine : engines_) {
        if (engine_id(engine->name()) == id) return *engine;
    }
    fail(ErrorCode::INVALID_VALUE, "there is no engine with the id " + std::to_string(id));
}

std::vector<Knob> Planning::knobs_of(std::int64_t engine) const {
    return engine_with(engine).knobs(graph_);
}

void Planning::add_plan(std::int64_t engine, PlanRecord record, bool replaces) {
    record.engine = engine_with(engine).name();
    const std::string label = "engine " + in_quotes(record.engine);
    const std::vector<Knob> known = record.knobs.empty() ? std::vector<Knob>{} : knobs_of(engine);
    std::erase_if(record.knobs, [&](const auto& setting) {
        const auto knob = std::ranges::find(known, setting.first, &Knob::knobId);
        if (knob == known.end()) {
            log_message(LogLevel::warning, label + " has no knob " + in_quotes(setting.first) +
                                               " for this graph, so it is skipped");
            return true;
        }
        concerning([&] { return label + ", on " + label_of(*graph_); },
                   [&] { require(knob->validate({setting.first, setting.second})); });
        return false;
    });
    auto plan = engine_with(engine).plan(graph_, {.record = std::move(record)});
    if (replaces) {
        candidates_.clear();
        chosen_.reset();
    }
    candidates_.push_back({.plan = std::move(plan)});
}

const ExecutionPlan& Planning::plan_at(std::int64_t index) const {
    if (index < 0 || index >= plan_count()) {
        fail(ErrorCode::INVALID_VALUE, "the plan's index is " + std::to_string(index) +
                                           ", but there are " + std::to_string(plan_count()) +
                                           " plans");
    }
    return *candidates_[index].plan;
}

std::vector<std::int64_t> Planning::allowed(const Filters& filters, const char* call) const {
    const auto subject = [&] { return label_of(*graph_); };
    if (candidates_.empty()) {
        fail(conventions_.out_of_order,
             call + (" needs create_execution_plans first, on " + subject()));
    }
    std::vector<std::int64_t> indices;
    for (std::int64_t index = 0; index < plan_count(); ++index) {
        if (!is_rejected(plan_at(index), filters)) indices.push_back(index);
    }
    if (indices.empty()) {
        fail(ErrorCode::GRAPH_NOT_SUPPORTED, "the filters reject every plan of " + subject());
    }
    return indices;
}

void Planning::build_one(std::int64_t index) {
    Candidate& candidate = candidates_[index];
    if (candidate.is_built) return;
    candidate.plan->build();
    candidate.is_built = true;
    log_message(LogLevel::info, "built " + candidate.plan->summary.to_text());
}

void Planning::build(const Filters& filters, BuildPlanPolicy policy) {
    chosen_.reset();
    Error first_failure;
    for (const std::int64_t index : allowed(filters, "build_plans")) {
        const Error failure = attempt([&] { build_one(index); });
        if (failure.is_bad()) {
            log_message(LogLevel::warning, "the plan " + plan_at(index).summary.name() +
                                               " cannot be built: " + failure.err_msg);
            if (first_failure.is_good()) first_failure = failure;
            continue;
        }
        if (!chosen_) chosen_ = index;
        if (policy == BuildPlanPolicy::HEURISTICS_CHOICE) return;
    }
    if (!chosen_) throw Failure(first_failure);
}

void Planning::choose(std::int64_t index, const Filters& filters) {
    if (is_rejected(plan_at(index), filters)) {
        fail(ErrorCode::GRAPH_NOT_SUPPORTED,
             "a filter rejects the plan " + plan_at(index).summary.name());
    }
    build_one(index);
    chosen_ = index;
}

std::int64_t Planning::chosen(const char* call) const {
    if (chosen_) return *chosen_;
    fail(ErrorCode::INVALID_VALUE, call + (" needs build_plans first, on " + label_of(*graph_)));
}

void* Planning::find_pointer(VariantPack pack, std::int64_t uid) const {
    if (pack.by_uid != nullptr) {
        const auto found = pack.by_uid->find(uid);
        return found == pack.by_uid->end() ? nullptr : found->second;
    }
    const auto found = pack.by_tensor->find(originals_.at(uid));
    if (found != pack.by_tensor->end()) return found->second;
    // The keys may be another graph's, such as the one that this was read from.
    for (const auto& [tensor, pointer] : *pack.by_tensor) {
        if (tensor->get_uid() == uid) return pointer;
    }
    return nullptr;
}

void Planning::check_pointers(VariantPack pack) const {
    if (pack.by_tensor != nullptr) {
        for (const auto& [tensor, pointer] : *pack.by_tensor) {
            if (tensor && tensor->has_uid()) continue;
            fail(ErrorCode::INVALID_VALUE, tensor ? "the variant pack has " + label_of(*tensor) +
                                                        ", which is not in the graph"
                                                  : "the variant pack has a null key");
        }
    }
    for (const TensorPointer& tensor : variant_pack_tensors_) {
        if (find_pointer(pack, tensor->get_uid()) != nullptr) continue;
        fail(ErrorCode::INVALID_VARIANT_PACK,
             "the variant pack has no pointer for " + label_of(*tensor));
    }
}

void Planning::execute(std::int64_t index, VariantPack pack, void* workspace, Stream stream) const {
    const ExecutionPlan& plan = plan_at(index);
    if (!candidates_[index].is_built) {
        fail(ErrorCode::INVALID_VALUE, "the plan " + plan.summary.name() + " has not been built");
    }
    check_pointers(pack);
    const std::int64_t bytes = plan.summary.workspace_bytes;
    if (bytes > 0 &&
        (workspace == nullptr || reinterpret_cast<std::uintptr_t>(workspace) % 16 != 0)) {
        fail(ErrorCode::INVALID_VALUE,
             "the plan needs a workspace of " + std::to_string(bytes) + " bytes, aligned to 16");
    }
    plan.execute([&](std::int64_t uid) { return find_pointer(pack, uid); }, workspace, stream);
}

void Planning::autotune(const Filters& filters, VariantPack pack, void* workspace, Stream stream) {
    build(filters, BuildPlanPolicy::ALL);
    std::multimap<double, std::int64_t> times;
    for (std::int64_t index = 0; index < plan_count(); ++index) {
        double milliseconds = std::numeric_limits<double>::infinity();
        if (candidates_[index].is_built && !is_rejected(plan_at(index), filters)) {
            milliseconds =
                fastest_milliseconds([&] { execute(index, pack, workspace, stream); }, stream);
            candidates_[index].plan->summary.measured_microseconds = 1000 * milliseconds;
        }
        times.emplace(milliseconds, index);
    }
    std::vector<Candidate> by_speed;
    by_speed.reserve(times.size());
    for (const auto& [milliseconds, index] : times) {
        by_speed.push_back(std::move(candidates_[index]));
    }
    candidates_ = std::move(by_speed);
    chosen_ = 0;
}

}  // namespace wavetile::graph::detail
