// wavetile-layer-benchmark: times the layers against a copy's bandwidth, and against cuDNN.
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "benchmark/copy_rate.hpp"
#include "benchmark/csv_file.hpp"
#include "benchmark/layers/layer_peer.hpp"
#include "host/command_line.hpp"
#include "net/step.hpp"
#include "tool/session.hpp"

namespace wavetile::profiler {
namespace {

/// Each tensor once, and for batch norm its inputs again: no output can be written until the whole
/// batch has been read.
double needed_bytes(const net::Step& step, const net::LayerSite& site, bool is_backward) {
    double bytes = 0;
    for (const net::Tensor* tensor : step.tensors) bytes += tensor->bytes();
    if (!std::holds_alternative<net::BatchNormLayer>(site.layer.kind)) return bytes;
    return bytes + site.x.bytes() * (is_backward ? 2 : 1);
}

/// A layer that reaches this share of a copy's bandwidth counts as fast.
constexpr double fast_share = 0.8;

using Checks = net::TensorStore::Checks;

struct LayerBenchOptions {
    Checks checks;
    bool has_peer;
    /// Empty if it was not given.
    std::string csv_path;
};

class LayerBench {
public:
    explicit LayerBench(const LayerBenchOptions& options)
        : checks_(options.checks),
          csv_(options.csv_path, "layer,ms,bytes,share_of_copy,peer_ms,ratio") {
        if (options.has_peer) open_peer();
        fmt::print("{}; a copy moves {:.0f} GB/s\n", session_.device().name, copy_rate_ / 1e6);
        if (checks_ != Checks::every_element) {
            fmt::print("Of each large output, a sample is verified\n");
        }
        fmt::print("{:<32} {:>9} {:>7} {:>7} {:>9} {:>6}\n", "layer", "ms", "GB/s", "of copy",
                   "peer ms", "ratio");
    }

    void measure(const LayerCase& given) {
        const net::Layer& layer = given.layer;
        net::TensorStore store(checks_);
        const auto add = [&](const TensorShape& shape, std::optional<net::Interval> values = {}) {
            return &store.add(given.name, element_type_named(given.type), shape, values);
        };
        constexpr net::Interval values{-1, 1};
        const net::LayerSite site{layer,
                                  store,
                                  given.order,
                                  *add(layer.input, values),
                                  *add(layer.output),
                                  add(layer.output, values),
                                  add(layer.input)};
        const net::LayerSteps steps =
            std::visit([&](const auto& kind) { return net::steps_of(kind, site); }, layer.kind);
        store.allocate(session_.device(), /*leaves_room_to_verify=*/true);

        // Ours first, since the peer overwrites the outputs that a check reads.
        const double forward = own_milliseconds(given, steps.forward);
        const double backward = own_milliseconds(given, steps.backward.front());
        PeerCalls calls;
        try {
            if (peer_) calls = peer_(given, {site.x, site.y, *site.dy, *site.dx});
        } catch (const Failure& failure) {
            warn(given.name + ": " + failure.what());
        }
        report(given.name + "/fwd", forward,
               needed_bytes(steps.forward, site, /*is_backward=*/false), calls.forward);
        report(given.name + "/bwd", backward,
               needed_bytes(steps.backward.front(), site, /*is_backward=*/true), calls.backward);
    }

    /// Prints the summary, and gives the exit status.
    int finish() const {
        fmt::print("{} of {} reach {:.0f}% of a copy's bandwidth", fast_rows_, rows_,
                   fast_share * 100);
        if (ratios_ > 0) {
            fmt::print("; the geometric mean of {} ratios is {:.3f}", ratios_,
                       std::exp(log_ratios_ / ratios_));
        }
        fmt::print("{}\n", session_.device().is_emulated ? "; all times are emulated" : "");
        return session_.finish();
    }

private:
    void open_peer() {
#if defined(WAVETILE_HAS_LAYER_PEER)
        peer_ = open_cudnn_layers(stream_.get());
#endif
    }

    /// The least of the calls' times. Those that fail are left out; if all do, it throws.
    double fastest(const std::vector<Call>& calls) const {
        std::vector<Replay> replays;
        for (const Call& call : calls) {
            try {
                call();
                check(synchronize(stream_.get()));
                const int count = calls_to_fill_replay(milliseconds_of(call, stream_.get()));
                replays.emplace_back(call, count, stream_.get());
            } catch (const Failure&) {
                if (replays.empty() && &call == &calls.back()) throw;
            }
        }
        return std::ranges::min(race(replays, {.seconds = 0.05}));
    }

    double own_milliseconds(const LayerCase& given, const net::Step& step) {
        const net::Launcher launcher = step.prepare(session_);
        const DeviceBuffer workspace = poisoned_buffer(launcher.workspace_bytes);
        const double milliseconds =
            fastest({[&] { check(launcher.run(workspace, stream_.get())); }});
        for (const auto& verdict : step.verify(session_.device().target)) {
            if (!verdict) {
                session_.add_fault(given.name + ": " + step.label + ": " + verdict.message());
            }
        }
        return milliseconds;
    }

    void report(const std::string& name, double milliseconds, double bytes,
                const std::vector<Call>& peer_calls) {
        const double share = bytes / milliseconds / copy_rate_;
        ++rows_;
        fast_rows_ += share >= fast_share ? 1 : 0;
        std::string peer_time;
        std::string ratio;
        try {
            if (!peer_calls.empty()) {
                const double peer_milliseconds = fastest(peer_calls);
                log_ratios_ += std::log(peer_milliseconds / milliseconds);
                ++ratios_;
                peer_time = fmt::format("{:.4f}", peer_milliseconds);
                ratio = fmt::format("{:.3f}", peer_milliseconds / milliseconds);
            }
        } catch (const Failure& failure) {
            warn(name + ": " + failure.what());
        }
        fmt::print("{:<32} {:9.4f} {:7.0f} {:6.0f}% {:>9} {:>6}\n", name, milliseconds,
                   bytes / milliseconds / 1e6, share * 100, peer_time, ratio);
        static_cast<void>(std::fflush(stdout));
        csv_.add({name, fmt::format("{:.5f}", milliseconds), fmt::format("{:.0f}", bytes),
                  fmt::format("{:.3f}", share), peer_time, ratio});
    }

    /// The profiler's defaults, to which the session refers.
    Options session_options_;
    Session session_{session_options_};
    Checks checks_;
    CsvFile csv_;
    OwnedStream stream_ = checked(OwnedStream::create());
    LayerPeer peer_;
    /// In bytes a millisecond.
    double copy_rate_ = measure_copy_rate(session_.device(), stream_.get());
    int rows_ = 0;
    int fast_rows_ = 0;
    int ratios_ = 0;
    double log_ratios_ = 0;
};

int run_layer_benchmark(Words words) {
    GivenOptions given =
        parse_options("wavetile-layer-benchmark", "",
                      "Times the layers against a copy's bandwidth, and against cuDNN.",
                      {{"--filter", "TEXT", "Only the layers whose names have this"},
                       {"--batch", "N", "Replaces every layer's batch"},
                       {"--verify-all", nullptr, "Check all of each output, and not a sample"},
                       {"--no-peer", nullptr, "Leave cuDNN out"},
                       {"--csv", "FILE", "Write each row as it is measured"}},
                      words);
    if (given.asks_for_help) {
        fmt::print("{}", given.help);
        return EXIT_SUCCESS;
    }
    if (!given.rest.empty()) throw Failure("there is no option " + given.rest.front());
    std::optional<Long> batch;
    if (given.values.contains("--batch")) batch = count_in("--batch", given.values["--batch"], 1);
    std::vector<LayerCase> cases = layer_cases(batch);
    std::erase_if(cases, [&](const LayerCase& layer) {
        return layer.name.find(given.values["--filter"]) == std::string::npos;
    });
    if (cases.empty()) throw Failure("no layer's name has the text of --filter");
    const Checks checks = given.values.contains("--verify-all") ? Checks::every_element
                                                                : Checks::samples_of_large_tensors;
    LayerBench bench({.checks = checks,
                      .has_peer = !given.values.contains("--no-peer"),
                      .csv_path = given.values["--csv"]});
    for (const LayerCase& layer : cases) bench.measure(layer);
    return bench.finish();
}

}  // namespace
}  // namespace wavetile::profiler

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    return profiler::run_program("wavetile-layer-benchmark", [&] {
        return profiler::run_layer_benchmark({argv, static_cast<std::size_t>(argc)});
    });
}
