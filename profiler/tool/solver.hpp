// A workload as one of the library's online operations, whichever kind it is.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tool/operands.hpp"
#include "wavetile/tune.hpp"

namespace wavetile::profiler {

/// A compiled solution, which runs every part of its workload.
struct ReadyPlan {
    std::size_t workspace_bytes;
    std::function<Status(const std::vector<PartPointers>&, Workspace, Stream)> run;
};

/// Members that give no `Result` throw `Failure`.
class Solver {
public:
    explicit Solver(const Workload& workload);

    Solutions solutions(const PlanOptions& options) const;
    Result<Solution> solution_named(const std::string& name, const PlanOptions& options) const;
    /// The cost model's choice.
    std::string estimated_solution(const PlanOptions& options) const;
    void compile_ahead(const std::vector<std::string>& names) const;
    Result<ReadyPlan> plan(const std::string& name) const;

    /// Null for a grouped GEMM, which the library neither tunes nor stores.
    const OnlineOperation* tunable() const { return std::get_if<OnlineOperation>(&operation_); }

private:
    std::optional<GemmWorkload> fused_;
    std::variant<OnlineOperation, OnlineGroupedGemm> operation_;
};

}  // namespace wavetile::profiler
