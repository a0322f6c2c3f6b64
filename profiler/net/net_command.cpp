#include "net/net_command.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "net/net_options.hpp"
#include "net/schedule.hpp"
#include "net/table.hpp"
#include "tool/session.hpp"
#include "wavetile/runtime/replay.hpp"

namespace wavetile::profiler::net {

namespace {

/// Sets the outcome. Overflow in an earlier layer can leave a step with nothing but NaNs or zeros
/// to get right, and then agreeing with the reference proves nothing.
void judge(const Verdicts& verdicts, Measurement& measurement) {
    measurement.outcome = Measurement::Outcome::verified;
    measurement.reason = verdicts.front().message();
    for (const reference::Verdict& verdict : verdicts) {
        if (!verdict) {
            measurement.outcome = Measurement::Outcome::wrong;
            measurement.reason = verdict.message();
            return;
        }
        if (verdict.nan_count > 0 || verdict.has_zero_input) {
            measurement.outcome = Measurement::Outcome::unverified;
            measurement.reason =
                "it agrees with the reference, but an input has NaNs or only zeros";
        }
    }
}

class NetworkRun {
public:
    explicit NetworkRun(const NetOptions& options)
        : options_(options),
          network_(read_network(options.common.words.front(), options.reading)),
          steps_(schedule_of(network_, element_type_named(options.type), options.reading.order,
                             options.passes != Passes::forward, store_)) {
        for (const ScheduledStep& step : steps_) reports_.push_back(blank_report(step));
        while (options.passes == Passes::backward && !steps_[first_timed_].is_backward) {
            ++first_timed_;
        }
    }

    std::vector<StepReport> timed_steps() const {
        return {reports_.begin() + static_cast<std::ptrdiff_t>(first_timed_), reports_.end()};
    }

    void run(Session& session) {
        prepare(session);
        const OwnedStream stream = checked(OwnedStream::create());
        time_passes(first_pass(session.device(), stream.get()));
        report_to(session);
    }

private:
    /// This pass is never timed. It compiles the kernels, verifies them, and gives a backward pass
    /// its inputs. It returns a recording of each step.
    std::vector<detail::Replay> first_pass(const Device& device, Stream stream) {
        std::vector<detail::Replay> replays;
        for_each_step(0, [&](std::size_t i) {
            const auto queue = [this, i](Stream into) {
                return launchers_[i].run(workspace_, into);
            };
            check(queue(stream));
            check(synchronize(stream));
            if (options_.verifies) judge(steps_[i].step.verify(device.target), result(i));
            replays.push_back(checked(detail::Replay::record(queue, stream)));
            // A graph's first replay includes its upload.
            if (!device.is_emulated) checked(replays.back().milliseconds());
        });
        return replays;
    }

    void time_passes(const std::vector<detail::Replay>& replays) {
        constexpr Long warm_up_passes = 5;
        for (Long pass = options_.warms_up ? -warm_up_passes : 0; pass < options_.iterations;
             ++pass) {
            for_each_step(first_timed_, [&](std::size_t i) {
                const double milliseconds = checked(replays[i].milliseconds());
                if (pass < 0) return;
                result(i).milliseconds += milliseconds / static_cast<double>(options_.iterations);
                if (options_.logs_each_call) {
                    fmt::print(stderr, "{}: {:.6f}ms\n", reports_[i].call, milliseconds);
                }
            });
        }
    }

    void report_to(Session& session) {
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            if (i >= first_timed_) session.add(reports_[i].figures);
            if (result(i).outcome == Measurement::Outcome::wrong) {
                session.add_fault(place_of(i) + result(i).reason);
            } else if (options_.verifies && result(i).outcome != Measurement::Outcome::verified) {
                warn(place_of(i) + result(i).reason);
            }
        }
    }

    StepReport blank_report(const ScheduledStep& scheduled) const {
        const Layer& layer = network_[scheduled.layer];
        const std::string call = scheduled.step.label + '_' + std::to_string(scheduled.layer);
        ProblemReport figures{
            .problem = fmt::format("{} {} {} -> {}", call, layer.name, lengths_text(layer.input),
                                   lengths_text(layer.output)),
            .source = layer.source,
            .count = options_.iterations,
            .type = options_.type,
            .flops = scheduled.step.flops,
            .measurements = {Measurement{}},
            .best = 0};
        for (const Tensor* tensor : scheduled.step.tensors) figures.bytes += tensor->bytes();
        return {call, &layer, figures};
    }

    Measurement& result(std::size_t i) { return reports_[i].figures.measurements.front(); }

    std::string place_of(std::size_t i) const {
        return reports_[i].layer->source + ": " + reports_[i].call + ": ";
    }

    void for_each_step(std::size_t first, const std::function<void(std::size_t)>& visit) const {
        for (std::size_t i = first; i < steps_.size(); ++i) {
            try {
                visit(i);
            } catch (const Failure& failure) {
                throw Failure(place_of(i) + failure.what());
            }
        }
    }

    void prepare(const Session& session) {
        const std::size_t spare_bytes = store_.allocate(session.device(), options_.verifies);
        std::size_t workspace_bytes = 0;
        for_each_step(0, [&](std::size_t i) {
            const Launcher& launcher = launchers_.emplace_back(steps_[i].step.prepare(session));
            if (launcher.workspace_bytes > spare_bytes) {
                throw Failure(
                    fmt::format("there is no room for its workspace of {} MiB (try --batch)",
                                launcher.workspace_bytes >> 20));
            }
            workspace_bytes = max(workspace_bytes, launcher.workspace_bytes);
            result(i).solution = launcher.solution;
            result(i).workspace_bytes = launcher.workspace_bytes;
            reports_[i].figures.origin = launcher.origin;
        });
        workspace_ = poisoned_buffer(workspace_bytes);
    }

    const NetOptions& options_;
    Network network_;
    TensorStore store_;
    std::vector<ScheduledStep> steps_;
    /// These two have an entry for each step.
    std::vector<StepReport> reports_;
    std::vector<Launcher> launchers_;
    /// With `--pass backward`, the forward steps come before it.
    std::size_t first_timed_ = 0;
    DeviceBuffer workspace_;
};

}  // namespace

int net_command(Words words) {
    const NetOptions options = parse_net_options(words);
    if (!options.common.help.empty()) {
        fmt::print("{}", options.common.help);
        return EXIT_SUCCESS;
    }
    NetworkRun network(options);
    if (options.common.is_dry_run) {
        print_table(network.timed_steps(), /*have_run=*/false);
        return EXIT_SUCCESS;
    }
    Session session(options.common);
    fmt::print("{}, {}, {}{}\n", session.device().name, options.type,
               options.reading.order == Nchw::order ? "NCHW" : "NHWC",
               session.device().is_emulated ? "; the times are emulated" : "");
    network.run(session);
    print_table(network.timed_steps(), /*have_run=*/true);
    return session.finish();
}

}  // namespace wavetile::profiler::net
