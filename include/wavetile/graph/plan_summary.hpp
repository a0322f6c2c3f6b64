// What a plan does, for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wavetile/graph/enums.hpp"

namespace wavetile::graph {

/// A tensor in memory. One that stays in registers is not listed.
struct TensorSummary {
    std::string name{};
    /// Its type and dims.
    std::string form{};
    /// -1 if the memory is the caller's.
    std::int64_t workspace_offset = -1;
};

struct KernelSummary {
    /// A solution's name, or the kind of layer.
    std::string name{};
    /// The names of the nodes whose work it does, in whole or in part.
    std::vector<std::string> nodes{};
    /// Places in `PlanSummary::tensors`.
    std::vector<int> reads{};
    std::vector<int> writes{};
    /// Known once the plan is built. A split reduction, for one, takes more than one.
    int launches = 0;
};

struct PlanSummary {
    std::string engine{};
    /// In the order in which they run.
    std::vector<KernelSummary> kernels{};
    std::vector<TensorSummary> tensors{};
    std::int64_t workspace_bytes = 0;
    /// The most shared memory that a block of one of its convolutions or matmuls takes.
    std::int64_t lds_bytes = 0;
    /// What plans are ranked by. It is infinite for a plugin that gives none.
    double estimated_microseconds = 0;
    /// By `autotune`, or else 0.
    double measured_microseconds = 0;
    std::vector<BehaviorNote> behavior_notes{};
    std::vector<NumericalNote> numerical_notes{};

    /// The engine's name, followed by the kernels'.
    std::string name() const;
    /// A line for each kernel.
    std::string to_text() const;
    std::string to_graphviz() const;
};

}  // namespace wavetile::graph
