// Captures, replays and times CUDA graphs.
#include "benchmark/replay.hpp"

#include <algorithm>
#include <string>

#include "host/failure.hpp"

namespace wavetile::profiler {

namespace {

constexpr int calls_per_replay = 10;

void check_cuda(cudaError_t error, const char* doing) {
    if (error == cudaSuccess) return;
    // Otherwise a later, unrelated call would find this error.
    static_cast<void>(cudaGetLastError());
    throw Failure(doing + std::string(" failed: ") + cudaGetErrorString(error));
}

using Graph = std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, decltype(&cudaGraphDestroy)>;

Graph captured(const Call& call, Stream stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal),
               "starting a capture");
    cudaGraph_t graph = nullptr;
    try {
        for (int i = 0; i < calls_per_replay; ++i) call();
    } catch (const Failure&) {
        // A stream that is left capturing is of no use to the next caller.
        if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
        static_cast<void>(cudaGetLastError());
        throw;
    }
    check_cuda(cudaStreamEndCapture(stream, &graph), "capturing a graph");
    return {graph, cudaGraphDestroy};
}

}  // namespace

double milliseconds_of(const Call& call, Stream stream) {
    Timer timer = checked(Timer::create());
    check(timer.start(stream));
    call();
    check(timer.stop(stream));
    return checked(timer.milliseconds());
}

Replay::Replay(const Call& call, Stream stream) : stream_(stream) {
    // A first call may load or compile kernels, which a capture does not allow.
    call();
    check(synchronize(stream));
    cudaGraphExec_t graph = nullptr;
    check_cuda(cudaGraphInstantiate(&graph, captured(call, stream).get(), 0), "preparing a graph");
    graph_.reset(graph, cudaGraphExecDestroy);
}

double Replay::milliseconds() const {
    const auto replay = [this] {
        check_cuda(cudaGraphLaunch(graph_.get(), stream_), "replaying a graph");
    };
    return milliseconds_of(replay, stream_) / calls_per_replay;
}

Race::Race(std::vector<Replay> replays) : replays_(std::move(replays)), times_(replays_.size()) {}

void Race::run_round() {
    const std::size_t round = times_.front().size();
    for (std::size_t turn = 0; turn < replays_.size(); ++turn) {
        const std::size_t entrant = (round + turn) % replays_.size();
        times_[entrant].push_back(replays_[entrant].milliseconds());
    }
}

void Race::warm_up(int rounds) {
    for (int round = 0; round < rounds; ++round) run_round();
    for (std::vector<double>& times : times_) times.clear();
}

double Race::median_milliseconds(std::size_t entrant) const {
    std::vector<double> times = times_[entrant];
    std::ranges::sort(times);
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace wavetile::profiler
