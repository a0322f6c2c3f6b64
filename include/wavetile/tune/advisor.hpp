// How a plan is chosen once stored results and the online compiler are at hand.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/runtime/environment.hpp"
#include "wavetile/tune/tuner.hpp"

namespace wavetile::detail {

/// In order of preference: the solution that the options name, the stored one, the winner of a
/// search, and the cost model's favourite.
class Advisor {
public:
    Advisor(const Task& task, const PlanOptions& options) : task_(task), options_(options) {}

    Result<PlanState> choose() {
        if (options_.solution != nullptr) return take_named(options_.solution, ChosenBy::name);
        if (options_.instance != nullptr) {
            const SolutionName name{
                .instance = options_.instance, .split = options_.split, .parts = options_.parts};
            return take(Offer::named(task_, name, options_), ChosenBy::name);
        }
        if (options_.solution_index) return choose_by_index(*options_.solution_index);

        const bool may_choose_split = options_.split == Split::automatic;
        if (may_choose_split && options_.uses_stored_result) {
            if (auto state = choose_stored()) return *std::move(state);
        }
        if (may_choose_split && tunes_on_miss() && !task_.call.tensors[result].is_empty()) {
            auto state = choose_by_tuning();
            if (state) return state;
            warn_once("the cost model chooses, since tuning failed: " + state.status().message());
        }
        return choose_by_estimate();
    }

    const std::vector<Compilation>& compilations() const { return compilations_; }

private:
    bool tunes_on_miss() const {
        return options_.on_miss == OnMiss::tune || environment("WAVETILE_TUNE") == "1";
    }

    Result<PlanState> take(const Result<Offer>& offer, ChosenBy chosen_by) {
        if (!offer) return offer.status();
        auto state = state_with(task_, offer->kernel, offer->strategy, compilations_);
        if (!state) return state;
        state->chosen_by = chosen_by;
        // A run whose pointers are less aligned than planned falls back on these.
        if (chosen_by != ChosenBy::name && state->built_in.count > 0) {
            state->kernels = state->built_in;
        }
        return state;
    }

    Result<PlanState> take_named(const std::string& solution, ChosenBy chosen_by) {
        return take(Offer::named(task_, solution, options_), chosen_by);
    }

    Result<PlanState> choose_by_index(int index) {
        const std::vector<Offer> offers = offers_for(task_, options_);
        if (!is_within<Long>(index, std::ssize(offers))) {
            return Status::invalid("solution_index is {}, but the problem has {} solutions", index,
                                   static_cast<Long>(offers.size()));
        }
        return take(offers[index], ChosenBy::name);
    }

    std::optional<PlanState> choose_stored() {
        for (const auto& [entry, has_same_restrictions] : stored_results_for(task_, options_)) {
            auto state = take_named(entry.solution, ChosenBy::stored_result);
            if (state) return *std::move(state);
            // It is no fault of a result that it needs more than this caller allows.
            if (has_same_restrictions) {
                warn_once("the stored result for \"" + entry.problem +
                          "\" is skipped: " + state.status().message());
            }
        }
        return std::nullopt;
    }

    Result<PlanState> choose_by_tuning() {
        const auto tuned = Tuner(task_, {.workspace_limit = options_.workspace_limit,
                                         .alignment = options_.alignment})
                               .run();
        if (!tuned) return tuned.status();
        return take_named(tuned->best.solution, ChosenBy::measurement);
    }

    Result<PlanState> choose_by_estimate() {
        if (task_.state.built_in.count > 0 && options_.on_miss != OnMiss::compile) {
            PlanState state = task_.state;
            WAVETILE_TRY(state.choose_built_in(task_.call, options_));
            return state;
        }
        std::vector<Offer> offers;
        Status refusal;
        for (const OfferedKernel& kernel : task_.kernels()) {
            if (const auto offer = Offer::of(task_, kernel, options_)) {
                offers.push_back(*offer);
            } else {
                refusal = offer.status();
            }
        }
        if (offers.empty()) return refusal;
        sort_by_estimate(offers);
        return take(offers.front(), ChosenBy::estimate);
    }

    const Task& task_;
    const PlanOptions& options_;
    std::vector<Compilation> compilations_;
};

inline Status advise(PlanState& state, const Call& call, const PlanOptions& options) {
    const Task task{.state = state, .call = call};
    auto chosen = Advisor(task, options).choose();
    if (!chosen) return chosen.status();
    state = *std::move(chosen);
    return {};
}

/// Installs the hook of `op/` as the program starts, so it is enough that one of its files includes
/// this header.
inline const bool is_advising = (advisor = advise) != nullptr;

}  // namespace wavetile::detail
