// The ways in which a problem can be run: each kernel that takes it, with the splits worth trying.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "wavetile/tune/task.hpp"

namespace wavetile {

struct Solution {
    /// For `PlanOptions::solution`. It means the same in every release.
    std::string name;
    /// With these as its `Tiling` and `PlanOptions`, an operation compiles it into a program.
    Tiling tiling;
    Split split = Split::none;
    int parts = 0;
    std::size_t workspace_bytes = 0;
    /// False if it is compiled when it is first planned.
    bool is_built_in = false;
    /// For each block.
    int lds_bytes = 0;
    /// The cost model's estimate, by which the list is sorted.
    double estimated_cycles = 0;
};

/// An instance that cannot take a problem.
struct Refusal {
    std::string instance;
    std::string reason;
};

struct Solutions {
    /// The cost model's favourite comes first. Nothing is timed or compiled to make the list.
    std::vector<Solution> taking;
    std::vector<Refusal> refusing;
};

namespace detail {

/// A solution as the library holds it: a kernel, and its strategy for the problem.
struct Offer {
    OfferedKernel kernel;
    /// Its `kernel` is null until the offer is taken up.
    Strategy strategy;
    std::string name;

    static Result<Offer> of(const Task& task, const OfferedKernel& kernel,
                            const PlanOptions& options) {
        auto strategy = task.strategy_for(kernel, options);
        if (!strategy) return strategy.status();
        const std::string name = solution_of(*strategy).text();
        strategy->kernel = nullptr;
        return Offer{.kernel = kernel, .strategy = *strategy, .name = name};
    }

    static Result<Offer> named(const Task& task, const SolutionName& name, PlanOptions options) {
        const auto kernel = task.kernel_named(name.instance);
        if (!kernel) return kernel.status();
        options.split = name.split;
        options.parts = name.parts;
        return of(task, *kernel, options);
    }

    static Result<Offer> named(const Task& task, const std::string& solution,
                               const PlanOptions& options) {
        const auto name = SolutionName::parse(solution);
        if (!name) return name.status();
        return named(task, *name, options);
    }

    Solution solution() const {
        return {.name = name,
                .tiling = kernel.tiling,
                .split = strategy.split,
                .parts = strategy.parts,
                .workspace_bytes = static_cast<std::size_t>(strategy.workspace_bytes),
                .is_built_in = kernel.is_built_in(),
                .lds_bytes = kernel.record.entry.lds_bytes,
                .estimated_cycles = strategy.cycles};
    }
};

inline void sort_by_estimate(std::vector<Offer>& offers) {
    std::ranges::sort(
        offers, {}, [](const Offer& offer) { return std::tie(offer.strategy.cycles, offer.name); });
}

/// The splits that the cost model rates near its best. It is too rough to choose among them.
inline std::vector<Offer> promising_splits(const Task& task, const Offer& whole,
                                           PlanOptions options) {
    std::vector<Offer> splits;
    const auto consider = [&](Split split, int parts) {
        options.split = split;
        options.parts = parts;
        const auto offer = Offer::of(task, whole.kernel, options);
        if (offer && offer->name != whole.name &&
            std::ranges::count(splits, offer->name, &Offer::name) == 0) {
            splits.push_back(*offer);
        }
    };
    consider(Split::automatic, 0);
    consider(Split::stream_k, 0);
    for (int parts = 2; parts <= 2 * task.state.device.compute_units; parts *= 2) {
        consider(Split::split_k, parts);
    }
    if (splits.empty()) return splits;
    sort_by_estimate(splits);
    constexpr std::size_t most_splits = 3;
    constexpr double margin = 1.25;
    const double limit = margin * min(splits.front().strategy.cycles, whole.strategy.cycles);
    while (splits.size() > most_splits ||
           (!splits.empty() && splits.back().strategy.cycles > limit)) {
        splits.pop_back();
    }
    return splits;
}

/// If the options ask for a split, every offer has that one.
inline std::vector<Offer> offers_for(const Task& task, const PlanOptions& options,
                                     std::vector<Refusal>* refusals = nullptr) {
    const bool tries_splits = options.split == Split::automatic;
    PlanOptions first_options = options;
    if (tries_splits) first_options.split = Split::none;
    std::vector<Offer> offers;
    for (const OfferedKernel& kernel : task.kernels()) {
        const auto first = Offer::of(task, kernel, first_options);
        if (!first) {
            if (refusals != nullptr) refusals->push_back({kernel.name, first.status().message()});
            continue;
        }
        const auto splits = tries_splits && kernel.record.instance.depth_parts == 1
                                ? promising_splits(task, *first, options)
                                : std::vector<Offer>{};
        // A direct filter gradient in one part would leave all but a few compute units idle.
        if (splits.empty() || !kernel.record.instance.is_filter_gradient) offers.push_back(*first);
        offers.insert(offers.end(), splits.begin(), splits.end());
    }
    sort_by_estimate(offers);
    return offers;
}

inline Solutions solutions_of(const Task& task, const PlanOptions& options) {
    Solutions solutions;
    for (const Offer& offer : offers_for(task, options, &solutions.refusing)) {
        solutions.taking.push_back(offer.solution());
    }
    return solutions;
}

}  // namespace detail

}  // namespace wavetile
