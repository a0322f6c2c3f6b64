// The interface of an engine, whether it is built in or a plugin's.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/graph/handle.hpp"
#include "wavetile/graph/knobs.hpp"
#include "wavetile/graph/plan_summary.hpp"
#include "wavetile/graph/source/failure.hpp"

namespace wavetile::graph::detail {

/// A valid graph with its uids. It has copies of the caller's tensors, so nothing changes it.
using FrozenGraph = std::shared_ptr<const Description>;

using KnobValues = std::map<std::string, KnobValueVariant>;

/// All that it takes to make a plan again.
struct PlanRecord {
    std::string engine{};
    /// Only those that the caller set.
    KnobValues knobs{};
    /// One for each convolution and matmul, or none if they are yet to be picked.
    std::vector<std::string> solutions{};
};

struct PlanRequest {
    /// Its knobs are within their constraints.
    PlanRecord record{};
    bool uses_stored_results = true;
    /// 0 asks for the engine's best, and each further number for another that may be worth timing.
    int rank = 0;
    /// From a filter. The engine keeps to it if it can.
    std::optional<std::int64_t> wanted_workspace{};
};

/// Gives the variant pack's pointer for a uid. It is never null.
using Pointers = FunctionRef<void*(std::int64_t)>;

/// One engine's way to run a graph. Its functions throw a `Failure`.
class ExecutionPlan {
public:
    virtual ~ExecutionPlan() = default;

    virtual void build() = 0;
    virtual void execute(Pointers pointers, void* workspace, Stream stream) const = 0;

    PlanSummary summary;
    PlanRecord record;
};

/// Makes plans. If it cannot run a graph, its functions throw a `Failure` with the reason.
class Engine {
public:
    virtual ~Engine() = default;

    virtual std::string name() const = 0;
    /// How many plans it offers for a graph: see `PlanRequest::rank`.
    virtual int plan_count() const { return 1; }
    virtual std::vector<Knob> knobs(const FrozenGraph& graph) const = 0;
    /// Compiles nothing, unless the knobs ask for benchmarking.
    virtual std::unique_ptr<ExecutionPlan> plan(const FrozenGraph& graph,
                                                const PlanRequest& request) const = 0;
};

/// In the order of `HeuristicMode::FALLBACK`.
const Engines& built_in_engines();

/// The engines of one shared library.
Engines load_plugin(const std::string& path);

inline std::int64_t integer_knob(const KnobValues& values, const std::string& id,
                                 std::int64_t default_value) {
    const auto found = values.find(id);
    return found == values.end() ? default_value : std::get<std::int64_t>(found->second);
}

/// Whether the variant pack has a pointer for it.
inline bool is_in_variant_pack(const TensorAttributes& tensor) {
    return !tensor.get_is_virtual() && !tensor.get_value();
}

}  // namespace wavetile::graph::detail
