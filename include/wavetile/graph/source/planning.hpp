// A graph from `build_operation_graph` on: its engines, its candidate plans, and the one that runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "wavetile/graph/graph.hpp"
#include "wavetile/graph/source/engine.hpp"

namespace wavetile::graph::detail {

class Planning {
public:
    /// The graph is valid, and has its uids.
    Planning(const Description& graph, Engines engines, const Conventions& conventions);

    const Description& graph() const { return *graph_; }

    // Making candidates.

    struct Ranking {
        Graph::Modes modes{};
        std::optional<std::int64_t> preferred_engine{};
        std::optional<std::int64_t> wanted_workspace{};
    };

    std::vector<std::int64_t> ranked_engines(const Graph::Modes& modes) const;
    void create_plans(const Ranking& ranking);
    std::vector<Knob> knobs_of(std::int64_t engine) const;
    void add_plan(std::int64_t engine, PlanRecord record, bool replaces);

    // Using them. `call` is the public one, for messages.

    std::int64_t plan_count() const { return std::ssize(candidates_); }
    const ExecutionPlan& plan_at(std::int64_t index) const;
    /// The indices of the plans that no filter rejects. It fails if there is none.
    std::vector<std::int64_t> allowed(const Filters& filters, const char* call) const;
    void build(const Filters& filters, BuildPlanPolicy policy);
    void choose(std::int64_t index, const Filters& filters);
    bool has_chosen() const { return chosen_.has_value(); }
    std::int64_t chosen(const char* call) const;
    void execute(std::int64_t index, VariantPack pack, void* workspace, Stream stream) const;
    void autotune(const Filters& filters, VariantPack pack, void* workspace, Stream stream);

private:
    struct Candidate {
        std::unique_ptr<ExecutionPlan> plan;
        bool is_built = false;
    };

    const Engine& engine_with(std::int64_t id) const;
    std::vector<Candidate> ranked(const Ranking& ranking, bool has_alternatives) const;
    void build_one(std::int64_t index);
    void* find_pointer(VariantPack pack, std::int64_t uid) const;
    void check_pointers(VariantPack pack) const;

    FrozenGraph graph_;
    Engines engines_;
    Conventions conventions_;
    /// The caller's tensors by uid. They may be the keys of a variant pack.
    std::unordered_map<std::int64_t, TensorPointer> originals_;
    /// The frozen graph's tensors that need a pointer.
    std::vector<TensorPointer> variant_pack_tensors_;
    std::vector<Candidate> candidates_;
    std::optional<std::int64_t> chosen_;
};

}  // namespace wavetile::graph::detail
