// The search for a problem's fastest solution.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "wavetile/tune/contest.hpp"
#include "wavetile/tune/online_kernels.hpp"
#include "wavetile/tune/solutions.hpp"
#include "wavetile/tune/stand_in_epilogue.hpp"
#include "wavetile/tune/stored_results.hpp"

namespace wavetile {

struct TuneOptions {
    /// For the whole search, compilation included. Nothing new starts after it, but one solution is
    /// always timed and checked.
    double seconds = 120;
    std::size_t workspace_limit = PlanOptions{}.workspace_limit;
    /// As in `PlanOptions`.
    int alignment = PlanOptions{}.alignment;
    /// The epilogue's further tensors, as runs will pass them. Their pointers are not used. With
    /// none, the search is of the problem alone, and its result serves any epilogue.
    std::vector<OnlineInput> inputs{};
    /// Runs take turns on copies of the tensors that fill this much, so that the cache does not
    /// hold them from one run to the next.
    std::size_t rotating_bytes = std::size_t{128} << 20;
    bool stores_result = true;
    /// Empty means the file that planning reads.
    std::filesystem::path results_file{};
};

struct TuneResult {
    /// The winner, as it is stored.
    tune::Entry best;
    std::vector<TuningTrial> trials;
};

namespace detail {

class Tuner {
public:
    Tuner(const Task& given, const TuneOptions& options)
        : given_(given),
          stand_in_(options.inputs),
          options_(options),
          plan_options_{.workspace_limit = options.workspace_limit,
                        .alignment = options.alignment,
                        .records_repeats = false},
          start_(Deadline::clock::now()) {}

    Result<TuneResult> run() {
        if (!(options_.seconds >= 0)) return Status::invalid("seconds must be at least 0");
        // The rest of the time is for running them.
        constexpr double compiling_share = 0.75;
        const auto field = compiled_field(after(compiling_share));
        if (!field) return field.status();
        const std::vector<Offer>& offers = field->offers;

        auto tensors =
            ScratchTensors::make(task_.call.tensors, kind_of(task_.state.operation.input),
                                 kind_of(task_.state.operation.output),
                                 task_.state.device.is_emulated ? 0 : options_.rotating_bytes);
        if (!tensors) return tensors.status();
        WAVETILE_TRY(tensors->fill(ScratchTensors::Values::reals));
        WAVETILE_TRY(stand_in_.allocate(tensors->output_elements(), tensors->copies()));
        const auto stream = OwnedStream::create();
        if (!stream) return stream.status();

        Contest contest(*tensors, stream->get(), task_.state.device.is_emulated);
        std::vector<TuningTrial> trials(offers.size());
        for (std::size_t i = 0; i < offers.size(); ++i) try_offer(contest, offers[i], trials[i]);
        if (!task_.state.device.is_emulated && has_time_left()) {
            WAVETILE_TRY(contest.rerun_leaders());
        }

        const auto reference = contestant(field->trusted);
        if (!reference) return reference.status();
        const auto winner = contest.winner(*reference);
        if (!winner) return winner.status();
        const tune::Entry best = entry_for(**winner, trials);
        if (options_.stores_result) {
            const Status saved = tune::results_in(options_.results_file).save(best);
            if (!saved) warn_once(saved.message());
        }
        return TuneResult{.best = best, .trials = std::move(trials)};
    }

    Status only_compile() { return compiled_field(Deadline::max()).status(); }

private:
    /// What a search runs.
    struct Field {
        Offer trusted;
        std::vector<Offer> offers;
    };

    /// The cost model errs by less than this, so what it rates so far behind is not even compiled.
    static constexpr double hopeless_ratio = 4;

    Deadline after(double share_of_limit) const {
        constexpr double a_year = 3e7;
        const std::chrono::duration<double> wait(min(share_of_limit * options_.seconds, a_year));
        return start_ + std::chrono::duration_cast<Deadline::duration>(wait);
    }
    bool has_time_left() const { return Deadline::clock::now() < after(/*share_of_limit=*/1); }

    /// The general kernel, whose output the winner must match.
    Result<Offer> trusted_offer() const {
        Tiling tiling = general_tiling;
        tiling.multiply = task_.multiply;
        const auto kernel = task_.kernel_for(tiling);
        if (!kernel) return kernel.status();
        return Offer::of(task_, *kernel, {.split = Split::none});
    }

    /// With an epilogue whose source is not known, the caller could use only the built-in ones.
    std::vector<Offer> usable_offers(const PlanOptions& options) const {
        std::vector<Offer> offers = offers_for(task_, options);
        if (!given_.can_compile()) {
            std::erase_if(offers, [&](const Offer& offer) {
                return !given_.kernel_named(offer.kernel.name);
            });
        }
        return offers;
    }

    /// It puts the stand-in into `task_` first. Some of the field may miss the deadline.
    Result<Field> compiled_field(Deadline deadline) {
        auto task = stand_in_.replacing_that_of(given_);
        if (!task) return task.status();
        task_ = *std::move(task);
        task_.call = PlanState::as_planned(task_.call, plan_options_);

        const auto trusted = trusted_offer();
        if (!trusted) return trusted.status();
        std::vector<Offer> offers = usable_offers(plan_options_);
        if (!offers.empty()) {
            const double hopeless = hopeless_ratio * offers.front().strategy.cycles;
            std::erase_if(offers,
                          [&](const Offer& offer) { return offer.strategy.cycles > hopeless; });
        }

        std::vector<KernelRequest> requests;
        append_requests(task_, trusted->kernel, trusted->strategy, requests);
        for (const Offer& offer : offers) {
            append_requests(task_, offer.kernel, offer.strategy, requests);
        }
        OnlineKernels::shared().compile_ahead(requests, task_.state.device.target, deadline);
        return Field{.trusted = *trusted, .offers = std::move(offers)};
    }

    bool is_compiled(const Offer& offer) const {
        std::vector<KernelRequest> requests;
        append_requests(task_, offer.kernel, offer.strategy, requests);
        return std::ranges::all_of(requests, [&](const KernelRequest& request) {
            return OnlineKernels::shared().has_tried(request, task_.state.device.target);
        });
    }

    void try_offer(Contest& contest, const Offer& offer, TuningTrial& trial) {
        trial = TuningTrial{
            .solution = offer.name,
            .workspace_bytes = static_cast<std::size_t>(offer.strategy.workspace_bytes)};
        if (contest.has_entrants() && !(has_time_left() && is_compiled(offer))) return;
        if (const auto run = contestant(offer)) {
            contest.enter(trial, *run);
        } else {
            trial.outcome = TuningTrial::Outcome::failed;
            trial.reason = run.status().message();
        }
    }

    /// All share one workspace, which grows as needed.
    Result<Contestant> contestant(const Offer& offer) {
        std::vector<Compilation> log;
        const auto state = state_with(task_, offer.kernel, offer.strategy, log);
        if (!state) return state.status();
        if (std::cmp_less(workspace_.bytes(), offer.strategy.workspace_bytes)) {
            auto larger = DeviceBuffer::allocate(offer.strategy.workspace_bytes);
            if (!larger) return larger.status();
            workspace_ = *std::move(larger);
        }
        return Contestant(
            [this, ready = *state](const Array<const void*, 3>& pointers, Stream stream) {
                Call call = task_.call;
                for (int role = 0; role < 3; ++role) call.tensors[role].data = pointers[role];
                stand_in_.bind(call);
                return ready.run(call, workspace_, stream);
            });
    }

    tune::Entry entry_for(const TuningTrial& winner, const std::vector<TuningTrial>& trials) const {
        const bool tried_all =
            given_.can_compile() &&
            (options_.workspace_limit == PlanOptions{}.workspace_limit ||
             std::ranges::all_of(usable_offers({.alignment = options_.alignment}),
                                 [&](const Offer& offer) {
                                     return std::cmp_less_equal(offer.strategy.workspace_bytes,
                                                                options_.workspace_limit);
                                 }));
        return {.device = tune::device_key(task_.state.device),
                .problem = (tried_all ? problem_key : restricted_key)(given_, plan_options_,
                                                                      stand_in_.input_count()),
                .solution = winner.solution,
                .milliseconds = winner.milliseconds,
                .is_complete = std::ranges::none_of(
                    trials,
                    [](const TuningTrial& trial) {
                        return trial.outcome == TuningTrial::Outcome::out_of_time ||
                               trial.outcome == TuningTrial::Outcome::failed;
                    }),
                .version = WAVETILE_VERSION};
    }

    const Task& given_;
    StandInEpilogue stand_in_;
    Task task_;
    TuneOptions options_;
    PlanOptions plan_options_;
    Deadline start_;
    DeviceBuffer workspace_;
};

}  // namespace detail

}  // namespace wavetile
