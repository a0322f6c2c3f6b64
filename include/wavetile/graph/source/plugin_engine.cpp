// An engine behind the C interface of `plugin.h`.
#include <dlfcn.h>

#include <algorithm>
#include <limits>

#include "wavetile/graph/plugin.h"
#include "wavetile/graph/source/engine.hpp"
#include "wavetile/graph/source/serialisation.hpp"
#include "wavetile/runtime/device.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile::graph::detail {

namespace {

WavetileFailure copy_after(void* stream, Status (*copy)(void*, const void*, std::size_t), void* to,
                           const void* from, std::size_t bytes) {
    thread_local std::string message;
    Status status = synchronize(static_cast<Stream>(stream));
    if (status) status = copy(to, from, bytes);
    return status ? nullptr : (message = status.message()).c_str();
}

constexpr WavetileHost plugin_host{
    .backend = backend_name,
    .log =
        [](int level, const char* message) {
            log_message(static_cast<LogLevel>(std::clamp(level, 0, 2)),
                        message != nullptr ? message : "");
        },
    .download =
        [](void* host, const void* device, std::size_t bytes, void* stream) {
            return copy_after(stream, wavetile::detail::backend::download, host, device, bytes);
        },
    .upload =
        [](void* device, const void* host, std::size_t bytes, void* stream) {
            return copy_after(stream, wavetile::detail::backend::upload, device, host, bytes);
        }};

class PluginPlan final : public ExecutionPlan {
public:
    PluginPlan(const WavetileEngine& engine, const Description& graph, const PlanRecord& asked)
        : engine_(engine), graph_(to_json(graph, nullptr)) {
        record = asked;
        for (std::size_t i = 0; i < engine.knob_count; ++i) {
            knob_values_.push_back(
                integer_knob(record.knobs, engine.knobs[i].id, engine.knobs[i].default_value));
        }
        const WavetileRequest asking = request();
        WavetileOffer offer{};
        check(engine.offer(&asking, &offer), ErrorCode::GRAPH_NOT_SUPPORTED);

        summary = {.engine = engine.name,
                   .kernels = {{.name = "plugin"}},
                   .workspace_bytes = static_cast<std::int64_t>(offer.workspace_bytes),
                   .estimated_microseconds = offer.estimated_microseconds > 0
                                                 ? offer.estimated_microseconds
                                                 : std::numeric_limits<double>::infinity(),
                   .behavior_notes = {BehaviorNote::EXTERNAL_LIBRARY_DEPENDENCY}};
        if (engine.is_deterministic == 0) {
            summary.numerical_notes = {NumericalNote::NONDETERMINISTIC};
        }
        list_tensors(graph);
    }
    PluginPlan(const PluginPlan&) = delete;
    PluginPlan& operator=(const PluginPlan&) = delete;
    ~PluginPlan() override {
        if (built_) engine_.destroy(*built_);
    }

    void build() override {
        const WavetileRequest asking = request();
        void* plan = nullptr;
        check(engine_.build(&asking, &plan), ErrorCode::GRAPH_EXECUTION_PLAN_CREATION_FAILED);
        built_ = plan;
    }

    void execute(Pointers pointers, void* workspace, Stream stream) const override {
        std::vector<WavetileTensor> tensors = tensors_;
        for (WavetileTensor& tensor : tensors) tensor.data = pointers(tensor.uid);
        check(engine_.execute(*built_, tensors.data(), tensors.size(), workspace, stream),
              ErrorCode::GRAPH_EXECUTION_FAILED);
    }

private:
    WavetileRequest request() const {
        return {.graph = graph_.c_str(), .knob_values = knob_values_.data()};
    }

    void check(WavetileFailure failure, ErrorCode code) const {
        if (failure != nullptr) fail(code, "engine " + in_quotes(engine_.name) + ": " + failure);
    }

    void list_tensors(const Description& graph) {
        KernelSummary& whole = summary.kernels.front();
        std::vector<TensorPointer> written;
        for (const Node& node : graph.nodes) {
            whole.nodes.push_back(node.name);
            for (const auto& [slot, tensor] : node.outputs) written.push_back(tensor);
        }
        for (const TensorPointer& tensor : graph.tensors()) {
            if (!is_in_variant_pack(*tensor)) continue;
            (std::ranges::count(written, tensor) > 0 ? whole.writes : whole.reads)
                .push_back(static_cast<int>(tensors_.size()));
            tensors_.push_back({.uid = tensor->get_uid(), .data = nullptr});
            summary.tensors.push_back(
                {.name = tensor->get_name(),
                 .form = form_of(tensor->get_data_type(), tensor->get_dim())});
        }
    }

    const WavetileEngine& engine_;
    std::string graph_;
    std::vector<std::int64_t> knob_values_;
    std::vector<WavetileTensor> tensors_;
    std::optional<void*> built_;
};

[[noreturn]] void refuse_plugin(const std::string& reason) {
    fail(ErrorCode::INVALID_VALUE, reason);
}

class PluginEngine final : public Engine {
public:
    explicit PluginEngine(const WavetileEngine& engine) : engine_(engine) {
        if (engine.name == nullptr || *engine.name == '\0') refuse_plugin("an engine has no name");
        const std::string label = "engine " + in_quotes(engine.name);
        if (engine.offer == nullptr || engine.build == nullptr || engine.execute == nullptr ||
            engine.destroy == nullptr) {
            refuse_plugin(label + " lacks one of its four functions");
        }
        for (std::size_t i = 0; i < engine.knob_count; ++i) {
            if (engine.knobs == nullptr || engine.knobs[i].id == nullptr) {
                refuse_plugin(label + " has a knob with no id");
            }
            const auto& [id, description, least, most, usual] = engine.knobs[i];
            if (usual < least || usual > most) {
                refuse_plugin(label + " has a default that is out of range");
            }
            knobs_.emplace_back(id, description != nullptr ? description : "", usual,
                                std::make_shared<IntConstraint>(least, most));
        }
    }

    std::string name() const override { return engine_.name; }

    std::vector<Knob> knobs(const FrozenGraph& graph) const override {
        plan(graph, {});  // It fails if the engine declines the graph.
        return knobs_;
    }

    std::unique_ptr<ExecutionPlan> plan(const FrozenGraph& graph,
                                        const PlanRequest& request) const override {
        return std::make_unique<PluginPlan>(engine_, *graph, request.record);
    }

private:
    const WavetileEngine& engine_;
    std::vector<Knob> knobs_;
};

}  // namespace

Engines load_plugin(const std::string& path) {
    // Never closed, since its plans and threads may outlive any handle.
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) refuse_plugin(dlerror());
    void* const entry = dlsym(library, "wavetile_plugin");
    if (entry == nullptr) refuse_plugin("it does not export wavetile_plugin");
    const WavetilePlugin* plugin = reinterpret_cast<decltype(&wavetile_plugin)>(entry)();
    if (plugin == nullptr) refuse_plugin("its wavetile_plugin gives null");
    if (plugin->version != WAVETILE_PLUGIN_VERSION) {
        refuse_plugin("it is for version " + std::to_string(plugin->version) +
                      " of the interface, and this is version " +
                      std::to_string(WAVETILE_PLUGIN_VERSION));
    }
    if (plugin->engine_count == 0 || plugin->engines == nullptr) refuse_plugin("it has no engines");
    if (plugin->start != nullptr) {
        if (const WavetileFailure failure = plugin->start(&plugin_host)) refuse_plugin(failure);
    }
    Engines found;
    for (std::size_t i = 0; i < plugin->engine_count; ++i) {
        found.push_back(std::make_shared<PluginEngine>(plugin->engines[i]));
    }
    return found;
}

}  // namespace wavetile::graph::detail
