// wavetile-benchmark: verifies each problem, then times wavetile and cuDNN in turn.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "benchmark/cudnn_peer.hpp"
#include "benchmark/summary.hpp"
#include "host/tensors.hpp"
#include "wavetile/reference/convolution.hpp"
#include "wavetile/reference/fill.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::profiler {
namespace {

constexpr int warm_up_rounds = 30;
constexpr int timed_rounds = 100;
/// Tens of thousands of outputs, in a fraction of a second.
constexpr Long verification_work = 2'000'000'000;

std::string kernels_of(const AnyPlan& plan) {
    std::string names;
    for (const LaunchSummary& launch : plan.launches) {
        names += (names.empty() ? "" : " + ") + launch.instance;
    }
    return names;
}

Tensors random_tensors(const ConvCase& conv) {
    return {reference::convolution(conv.problem, conv.direction, conv.order),
            {.input = &reference::element_type<f16>, .output = &reference::element_type<f16>},
            {.first = reference::UniformReal{.low = -1, .high = 1, .seed = 1},
             .second = reference::UniformReal{.low = -1, .high = 1, .seed = 2}}};
}

class Bench {
public:
    Bench()
        : device_(checked(current_device())),
          stream_(checked(OwnedStream::create())),
          peer_(device_, stream_.get()) {
        benchmark::AddCustomContext("device", device_.name);
        benchmark::AddCustomContext("cuDNN", std::to_string(cudnnGetVersion()));
    }

    /// A problem that fails does not stop the others.
    void run(benchmark::State& state, const ConvCase& conv) {
        try {
            const Outcome& outcome = outcomes_.emplace_back(measure(state, conv));
            state.counters["TFlop/s"] = outcome.our_teraflops();
            state.counters["cuDNN_TFlop/s"] = outcome.peer_teraflops();
            state.counters["ratio"] = outcome.ratio();
        } catch (const Failure& failure) {
            state.SkipWithError(failure.what());
            ++failures_;
        }
    }

    void finish() const {
        print_summary(outcomes_);
        if (failures_ > 0) throw Failure(std::to_string(failures_) + " of the problems failed");
    }

private:
    reference::Verdict verdict_on(const Replay& replay, Tensors& tensors) const {
        tensors.poison_output();
        replay.milliseconds();
        return tensors.verify(tensors.download_output(), device_.target, verification_work);
    }

    Outcome measure(benchmark::State& state, const ConvCase& conv) const {
        Stream stream = stream_.get();
        const AnyPlan plan = checked(conv.plan(conv.problem));
        Tensors tensors = random_tensors(conv);
        const DeviceBuffer workspace = poisoned_buffer(plan.workspace_bytes);
        const Replay ours([&] { check(plan.run(tensors.pointers(), workspace, stream)); }, stream);
        if (const auto verdict = verdict_on(ours, tensors); !verdict) {
            throw Failure("verification " + verdict.message());
        }

        const PeerChoice choice = peer_.fastest(conv, tensors.pointers());
        const Replay theirs(choice.call, stream);
        // It may round more than we may, as Winograd's method does, and still count.
        if (const auto verdict = verdict_on(theirs, tensors); !verdict) {
            warn(conv.name + ": cuDNN's result is outside our tolerance: " + verdict.message());
        }

        Race race({ours, theirs});
        race.warm_up(warm_up_rounds);
        for ([[maybe_unused]] const auto round : state) {
            race.run_round();
            state.SetIterationTime(race.latest_milliseconds(0) / 1000);
        }
        return {.name = conv.name,
                .flops = conv.problem.flops(),
                .our_milliseconds = race.median_milliseconds(0),
                .peer_milliseconds = race.median_milliseconds(1),
                .our_kernels = kernels_of(plan),
                .peer_choice = choice.description};
    }

    Device device_;
    OwnedStream stream_;
    CudnnPeer peer_;
    std::vector<Outcome> outcomes_;
    int failures_ = 0;
};

int run_benchmarks() {
    Bench bench;
    for (const ConvCase& conv : benchmark_cases()) {
        benchmark::RegisterBenchmark(
            conv.name.c_str(), [&bench, conv](benchmark::State& state) { bench.run(state, conv); })
            ->Iterations(timed_rounds)
            ->UseManualTime()
            ->Unit(benchmark::kMillisecond);
    }
    if (benchmark::RunSpecifiedBenchmarks() == 0) throw Failure("no problem matches the filter");
    benchmark::Shutdown();
    bench.finish();
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace wavetile::profiler

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
    return wavetile::profiler::run_program("wavetile-benchmark",
                                           wavetile::profiler::run_benchmarks);
}
