// Times candidates against each other, and lets the fastest win once its numbers are right.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/runtime/replay.hpp"
#include "wavetile/tune/scratch_tensors.hpp"

namespace wavetile {

/// What became of one solution in a search.
struct TuningTrial {
    enum class Outcome {
        won,  ///< It was the fastest whose output was right.
        timed,
        dropped,  ///< Its first runs were too slow to go on.
        wrong,
        failed,  ///< To compile or to run.
        out_of_time,
    };

    std::string solution;
    Outcome outcome = Outcome::out_of_time;
    double milliseconds = 0;
    std::size_t workspace_bytes = 0;
    std::string reason{};
};

namespace detail {

/// Queues one run on these tensors: the two operands and the output.
using Contestant = std::function<Status(const Array<const void*, 3>& pointers, Stream)>;

class Contest {
public:
    /// The tensors must be filled with reals. The emulator's times do not improve with repeats.
    Contest(ScratchTensors& tensors, Stream stream, bool is_emulated)
        : tensors_(tensors), stream_(stream), is_emulated_(is_emulated) {}

    bool has_entrants() const { return !entrants_.empty(); }

    /// The favourite goes first. `trial` must stay where it is until the winner is known.
    void enter(TuningTrial& trial, const Contestant& run) {
        const Status status = time(trial, run);
        if (status) {
            entrants_.push_back({&trial, run});
        } else {
            trial.outcome = TuningTrial::Outcome::failed;
            trial.reason = status.message();
        }
    }

    /// A GPU's clock moves by a fifth while the candidates take their turns. So the leaders race
    /// again, with no pause. The first has a bye to the final, and of the others the slower half
    /// drops out after each heat.
    Status rerun_leaders() {
        if (entrants_.empty()) return {};
        put_leaders_first();
        constexpr std::size_t most_leaders = 9;
        constexpr Long finalists = 3;
        std::vector<Leader> leaders;
        for (const Entrant& entrant : entrants_) {
            if (leaders.size() == most_leaders || is_far_behind(entrant)) break;
            auto timing = timing_of(entrant.run, entrant.trial->milliseconds);
            if (!timing) return timing.status();
            leaders.push_back({entrant, *std::move(timing)});
        }
        const auto by_time = [](const Leader& leader) { return time_of(leader.entrant); };
        std::span<Leader> heat = leaders;
        for (; std::ssize(heat) > finalists; heat = heat.first(1 + heat.size() / 2)) {
            WAVETILE_TRY(run_heat(heat));
            std::ranges::sort(heat.subspan(1), {}, by_time);
        }
        if (heat.size() > 1) WAVETILE_TRY(run_heat(heat));
        std::ranges::sort(heat, {}, by_time);
        for (std::size_t i = 0; i < leaders.size(); ++i) entrants_[i] = leaders[i].entrant;
        return {};
    }

    /// Checks the entrants against `trusted`, fastest first, until one agrees with it.
    Result<const TuningTrial*> winner(const Contestant& trusted) {
        sort_entrants();
        WAVETILE_TRY(tensors_.fill(ScratchTensors::Values::small_integers));
        WAVETILE_TRY(write_output(trusted));
        WAVETILE_TRY(tensors_.keep_output());
        for (const auto& [trial, run] : entrants_) {
            Status status = write_output(run);
            trial->outcome = status ? TuningTrial::Outcome::wrong : TuningTrial::Outcome::failed;
            if (status) status = tensors_.compare_with_kept();
            if (status) {
                trial->outcome = TuningTrial::Outcome::won;
                return trial;
            }
            trial->reason = status.message();
        }
        return Status(StatusCode::runtime_error, "no solution ran and gave the right output");
    }

private:
    struct Entrant {
        TuningTrial* trial;
        Contestant run;
    };

    struct Timing {
        Replay replay;
        int runs;
        std::vector<double> samples{};

        Status sample() {
            const auto milliseconds = replay.milliseconds();
            if (milliseconds) samples.push_back(*milliseconds / runs);
            return milliseconds.status();
        }
        double median() {
            std::ranges::sort(samples);
            return samples[samples.size() / 2];
        }
    };

    struct Leader {
        Entrant entrant;
        Timing timing;
    };

    static Status run_heat(std::span<Leader> heat) {
        constexpr Long samples_per_heat = 24;
        const Long count = std::ssize(heat);
        for (auto& [entrant, timing] : heat) timing.samples.clear();
        for (Long i = 0; i < round_up(samples_per_heat, count); ++i) {
            WAVETILE_TRY(heat[i % count].timing.sample());
        }
        for (auto& [entrant, timing] : heat) entrant.trial->milliseconds = timing.median();
        return {};
    }

    bool is_far_behind(const Entrant& entrant) const {
        constexpr double leading_ratio = 1.25;
        return time_of(entrant) > leading_ratio * fastest_;
    }

    /// The favourite leads unless it is far behind. It was timed when earlier work may have left
    /// the clock low, and a dozen slower candidates can then seem to beat it.
    void put_leaders_first() {
        const TuningTrial* first_entered = entrants_.front().trial;
        sort_entrants();
        const auto favourite = std::ranges::find(entrants_, first_entered, &Entrant::trial);
        if (!is_far_behind(*favourite)) std::rotate(entrants_.begin(), favourite, favourite + 1);
    }

    /// Enough runs, on one copy of the tensors after another, to fill a replay.
    Result<Timing> timing_of(const Contestant& run, double milliseconds) const {
        constexpr double replay_milliseconds = 0.5;
        constexpr double most_runs = 32;
        const int runs = static_cast<int>(
            std::clamp(std::ceil(replay_milliseconds / milliseconds), 1.0, most_runs));
        const auto replay = Replay::record(
            [&tensors = tensors_, run, runs](Stream stream) -> Status {
                for (int turn = 0; turn < runs; ++turn) {
                    WAVETILE_TRY(run(tensors.pointers(turn), stream));
                }
                return {};
            },
            stream_);
        if (!replay) return replay.status();
        return Timing{.replay = *replay, .runs = runs};
    }

    Status time(TuningTrial& trial, const Contestant& run) {
        // The first run of a kernel on a GPU also loads it.
        for (int turn = 0; turn < (is_emulated_ ? 1 : 2); ++turn) {
            const auto first = Replay::milliseconds_of(
                [&](Stream stream) { return run(tensors_.pointers(turn), stream); }, stream_);
            if (!first) return first.status();
            trial.milliseconds = *first;
        }
        // A single run also holds the host's time to launch it.
        constexpr double launch_milliseconds = 0.05;
        constexpr double dropping_ratio = 1.5;
        trial.outcome = TuningTrial::Outcome::dropped;
        if (trial.milliseconds > dropping_ratio * fastest_ + launch_milliseconds) return {};

        if (!is_emulated_) {
            auto timing = timing_of(run, trial.milliseconds);
            if (!timing) return timing.status();
            // The first replay also sends the graph to the device.
            WAVETILE_TRY(timing->sample());
            const bool could_lead = timing->median() < 1.3 * fastest_;
            const bool is_short_kernel = timing->runs > 4;
            if (could_lead || is_short_kernel) {
                for (int i = 0; i < 2; ++i) WAVETILE_TRY(timing->sample());
            }
            trial.milliseconds = timing->median();
        }
        trial.outcome = TuningTrial::Outcome::timed;
        fastest_ = min(fastest_, trial.milliseconds);
        return {};
    }

    static double time_of(const Entrant& entrant) { return entrant.trial->milliseconds; }

    /// Only once, since the times of a heat compare only with each other.
    void sort_entrants() {
        if (!std::exchange(is_sorted_, true)) std::ranges::sort(entrants_, {}, time_of);
    }

    Status write_output(const Contestant& run) {
        WAVETILE_TRY(tensors_.poison_output());
        WAVETILE_TRY(run(tensors_.pointers(0), stream_));
        return synchronize(stream_);
    }

    ScratchTensors& tensors_;
    Stream stream_;
    bool is_emulated_;
    std::vector<Entrant> entrants_;
    bool is_sorted_ = false;
    double fastest_ = HUGE_VAL;
};

}  // namespace detail

}  // namespace wavetile
