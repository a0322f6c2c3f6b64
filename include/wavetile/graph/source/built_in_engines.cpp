// The engines that cut a graph into the library's kernels.
#include <algorithm>
#include <cstddef>
#include <set>

#include "wavetile/graph/source/engine.hpp"
#include "wavetile/graph/source/step.hpp"

namespace wavetile::graph::detail {

namespace {

constexpr std::int64_t no_workspace_limit = std::int64_t{1} << 60;
constexpr std::int64_t most_split_parts = 256;
/// The cost model counts cycles, and plugins estimate microseconds. Every supported GPU has a clock
/// near this one.
constexpr double cycles_a_microsecond = 1700;

/// A graph's kernels, and the memory between them.
struct CutGraph {
    CutGraph(FrozenGraph given, bool fuses)
        : graph(std::move(given)),
          program(program_of(*graph)),
          kernels(cut_into_kernels(program, fuses)),
          layout(lay_out_workspace(program, kernels)) {}
    CutGraph(const CutGraph&) = delete;
    CutGraph& operator=(const CutGraph&) = delete;

    FrozenGraph graph;
    Program program;
    std::vector<Kernel> kernels;
    WorkspaceLayout layout;
};

bool has_product(const Kernel& kernel) {
    return kernel.anchor != nullptr && kernel.anchor->is_product();
}

std::vector<std::string> node_names_of(const Kernel& kernel) {
    std::vector<const Node*> nodes;
    if (kernel.anchor != nullptr) nodes.push_back(kernel.anchor->node);
    for (const Operation* formula : kernel.formulas) {
        if (std::ranges::count(nodes, formula->node) == 0) nodes.push_back(formula->node);
    }
    std::vector<std::string> names(nodes.size());
    std::ranges::transform(nodes, names.begin(), &Node::name);
    return names;
}

std::string main_node_of(const Kernel& kernel) {
    return label_of(*(kernel.anchor != nullptr ? kernel.anchor : kernel.formulas.back())->node);
}

class KernelPlan final : public ExecutionPlan {
public:
    KernelPlan(const FrozenGraph& graph, bool fuses, const PlanRequest& request,
               ProductChoices choices)
        : cut_(graph, fuses) {
        record = {.engine = request.record.engine, .knobs = request.record.knobs};
        summary = {.engine = record.engine,
                   .workspace_bytes = cut_.layout.bytes,
                   .behavior_notes = {BehaviorNote::RUNTIME_COMPILATION,
                                      BehaviorNote::SUPPORTS_EXECUTION_PLAN_SERIALIZATION}};
// HIP 5 leaves a kernel that was compiled online out of a capture.
#if !defined(WAVETILE_BACKEND_HIP) || HIP_VERSION_MAJOR >= 6
        summary.behavior_notes.push_back(BehaviorNote::SUPPORTS_GRAPH_CAPTURE);
#endif
        const std::vector<std::string>& stored = request.record.solutions;
        if (!stored.empty() &&
            std::ssize(stored) != std::ranges::count_if(cut_.kernels, has_product)) {
            fail(ErrorCode::INVALID_VALUE, "the stored plan's solutions are not for this graph");
        }
        const std::int64_t limit =
            std::min(integer_knob(record.knobs, knobs::workspace_limit, no_workspace_limit),
                     request.wanted_workspace.value_or(no_workspace_limit));
        // A layer takes what scratch it has room for, so a stored plan must know the limit.
        if (request.wanted_workspace && limit < no_workspace_limit) {
            record.knobs[knobs::workspace_limit] = max<Long>(limit, cut_.layout.bytes);
        }
        const std::size_t room = limit >= no_workspace_limit
                                     ? PlanOptions{}.workspace_limit
                                     : max<Long>(limit, cut_.layout.bytes) - cut_.layout.bytes;
        for (const Kernel& kernel : cut_.kernels) {
            concerning([&] { return main_node_of(kernel); },
                       [&] {
                           if (!has_product(kernel)) {
                               add(kernel, layer_step(cut_.program, kernel, room));
                               return;
                           }
                           if (!stored.empty()) choices.solution = stored[record.solutions.size()];
                           add(kernel, product_step(cut_.program, kernel, choices, room));
                           record.solutions.push_back(summary.kernels.back().name);
                       });
        }
        if (std::ranges::any_of(record.solutions, [](const std::string& name) {
                return name.find("_fma_") == std::string::npos;
            })) {
            summary.numerical_notes.push_back(NumericalNote::TENSOR_CORE);
        }
    }

    void build() override {
        // There are no tensors yet, so pointers into this stand in for them, each exactly as
        // aligned as its tensor says. Nothing is launched, and only scalars on the host are read.
        alignas(256) static Array<Byte, 256> zeros{};
        std::map<std::int64_t, int> offsets;
        for (const Value& value : cut_.program.values) {
            if (value.storage != Storage::caller) continue;
            offsets[value.uid] = max(value.alignment, element_bytes(value.type));
        }
        const auto stand_in = [&](std::int64_t uid) -> void* { return &zeros[offsets[uid]]; };
        const Binding binding{cut_.program, cut_.layout, stand_in, zeros.begin(), nullptr};
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            concerning([&] { return main_node_of(cut_.kernels[i]); },
                       [&] { summary.kernels[i].launches = steps_[i]->build(binding); });
        }
    }

    void execute(Pointers pointers, void* workspace, Stream stream) const override {
        const Binding binding{cut_.program, cut_.layout, pointers, static_cast<Byte*>(workspace),
                              stream};
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            if (const Status status = steps_[i]->run(binding); !status) {
                fail(ErrorCode::GRAPH_EXECUTION_FAILED,
                     main_node_of(cut_.kernels[i]) + ": " + status.message());
            }
        }
    }

private:
    void add(const Kernel& kernel, std::unique_ptr<Step> step) {
        const Step::Facts& facts = step->facts();
        summary.kernels.push_back({.name = facts.name,
                                   .nodes = node_names_of(kernel),
                                   .reads = places_of(kernel.inputs()),
                                   .writes = places_of(kernel.outputs)});
        summary.workspace_bytes = max<Long>(
            summary.workspace_bytes, cut_.layout.bytes + static_cast<Long>(facts.scratch_bytes));
        summary.lds_bytes = max<Long>(summary.lds_bytes, facts.lds_bytes);
        summary.estimated_microseconds += facts.cycles / cycles_a_microsecond;
        steps_.push_back(std::move(step));
    }

    /// The places in `summary.tensors` of the values that are in memory. It adds any that are new.
    std::vector<int> places_of(const std::vector<ValueId>& ids) {
        std::vector<int> places;
        for (const ValueId id : ids) {
            const Value& value = cut_.program.values[id];
            if (value.storage != Storage::caller && value.storage != Storage::workspace) continue;
            const auto [known, is_new] = places_.emplace(id, static_cast<int>(places_.size()));
            places.push_back(known->second);
            if (!is_new) continue;
            const Sizes dims(value.shape.lengths.begin(),
                             value.shape.lengths.begin() + value.shape.rank);
            summary.tensors.push_back({.name = value.name,
                                       .form = form_of(value.type, dims),
                                       .workspace_offset = cut_.layout.offsets[id]});
        }
        return places;
    }

    CutGraph cut_;
    std::vector<std::unique_ptr<Step>> steps_;
    std::map<ValueId, int> places_;
};

class KernelEngine final : public Engine {
public:
    struct Settings {
        const char* name;
        bool fuses = true;
        bool takes_general_kernel = false;
        int plan_count = 1;
    };

    explicit KernelEngine(const Settings& settings) : settings_(settings) {}

    std::string name() const override { return settings_.name; }
    int plan_count() const override { return settings_.plan_count; }

    std::vector<Knob> knobs(const FrozenGraph& graph) const override {
        const CutGraph cut(graph, settings_.fuses);
        std::vector<Knob> all;
        const auto add = [&](const char* id, const char* description, std::int64_t least,
                             std::int64_t most, std::int64_t usual) {
            all.emplace_back(id, description, usual, std::make_shared<IntConstraint>(least, most));
        };
        add(knobs::workspace_limit, "The most bytes of workspace that the plan may use",
            cut.layout.bytes, max<Long>(no_workspace_limit, cut.layout.bytes), no_workspace_limit);
        add(knobs::deterministic,
            "1 lets no timing pick a kernel, so that every process gets the same bits", 0, 1, 0);
        if (settings_.takes_general_kernel) return all;
        add(knobs::benchmarking,
            "1 times the kernels of a product that has no stored result, and stores the fastest", 0,
            1, 0);

        std::set<std::string> instances{""};
        for (const Kernel& kernel : cut.kernels) {
            if (!has_product(kernel)) continue;
            for (std::string& name : instances_for(cut.program, kernel)) {
                instances.insert(std::move(name));
            }
        }
        if (instances.size() == 1) return all;
        add(knobs::split_k,
            "The parts of each product's reduction, or 0 to let the cost model pick", 0,
            most_split_parts, 0);
        constexpr int longest_name = 128;
        all.emplace_back(knobs::instance,
                         "The kernel for each product that it can take, or empty for the usual one",
                         std::string(),
                         std::make_shared<StringConstraint>(
                             longest_name, std::vector(instances.begin(), instances.end())));
        return all;
    }

    std::unique_ptr<ExecutionPlan> plan(const FrozenGraph& graph,
                                        const PlanRequest& request) const override {
        const KnobValues& values = request.record.knobs;
        const bool is_reproducible = integer_knob(values, knobs::deterministic, 0) != 0;
        ProductChoices choices{
            .split_parts = static_cast<int>(integer_knob(values, knobs::split_k, 0)),
            .takes_general_kernel = settings_.takes_general_kernel,
            .tunes = integer_knob(values, knobs::benchmarking, 0) != 0,
            .uses_stored_result = request.uses_stored_results && !is_reproducible,
            .rank = request.rank};
        if (choices.tunes && is_reproducible) {
            fail(ErrorCode::INVALID_VALUE, std::string("the knobs ") + knobs::benchmarking +
                                               " and " + knobs::deterministic +
                                               " cannot both be 1");
        }
        if (values.contains(knobs::instance)) {
            choices.instance = std::get<std::string>(values.at(knobs::instance));
        }
        return std::make_unique<KernelPlan>(graph, settings_.fuses, request, choices);
    }

private:
    Settings settings_;
};

}  // namespace

const Engines& built_in_engines() {
    const auto make = [](const KernelEngine::Settings& settings) {
        return std::make_shared<KernelEngine>(settings);
    };
    // Never destroyed, so that a handle may be made while the program ends.
    static const auto* const all =
        new Engines{make({.name = engines::fused, .plan_count = 3}),
                    make({.name = engines::unfused, .fuses = false}),
                    make({.name = engines::general, .takes_general_kernel = true})};
    return *all;
}

}  // namespace wavetile::graph::detail
