// What callers give to a plan and learn from it, whatever the operation.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "wavetile/op/types.hpp"
#include "wavetile/op/workspace.hpp"

namespace wavetile {

/// How a long reduction is shared among blocks. Every way gives the same bits on every run.
enum class Split {
    automatic,
    none,
    split_k,   ///< Each tile's reduction is cut into equal parts.
    stream_k,  ///< The steps of the last, partial round of tiles are shared evenly.
};

/// What planning does about a problem that has no stored tuning result. All but the first need
/// `<wavetile/tune.hpp>`.
enum class OnMiss {
    built_in,  ///< The cost model picks among the kernels in the program.
    compile,   ///< It picks among all solutions, and the one that it picks is compiled.
    tune,      ///< The solutions are timed, and the fastest is stored.
};

enum class ChosenBy {
    estimate,  ///< The cost model, which times nothing.
    name,
    stored_result,
    measurement,
};

struct PlanOptions {
    /// The planner uses no more. Every valid problem runs with 0.
    std::size_t workspace_limit = ~std::size_t{0};
    Split split = Split::automatic;
    /// With `Split::split_k`: the number of parts, or 0 to let the planner pick. A reduction with
    /// fewer steps than this gets one part a step.
    int parts = 0;
    /// In bytes, of the pointers that the plan will be run with. Less aligned ones still work with
    /// the default kernels, but may then take a slow one.
    int alignment = 16;
    /// One of the operation's `instances()`, or with `<wavetile/tune.hpp>` any other; or null to
    /// let the planner pick. One that is unknown or cannot take the problem is an error.
    const char* instance = nullptr;
    /// Likewise, but the name also says how the reduction is split.
    const char* solution = nullptr;
    /// A position in the list that `solutions` gives for the same options.
    std::optional<int> solution_index{};
    /// Stored results are used only with `Split::automatic`.
    bool uses_stored_result = true;
    OnMiss on_miss = OnMiss::built_in;
    /// On CUDA, a run of several launches that is repeated with the same arguments becomes a graph.
    /// That spares the host most of its time, after one slow run that records it.
    bool records_repeats = true;
};

/// One kernel launch of a plan.
struct LaunchSummary {
    enum class Role {
        repack,  ///< Copies a tensor into or out of the layout that a faster kernel needs.
        gemm,
        add_parts,  ///< Finishes a split reduction.
    };
    Role role;
    std::string instance;
    int blocks;
    int threads;
    /// For `Role::gemm`: the sizes of the matrix views that the kernel was given.
    Long batch = 0;
    Long m = 0;
    Long n = 0;
    Long k = 0;
    /// For `Role::gemm`: how many elements along k lie together in LDS (CK's K1).
    int k_pack = 0;
};

}  // namespace wavetile
