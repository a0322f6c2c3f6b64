// The search for cuDNN's fastest way to run a problem: a quick heat, then a careful final.
#include "benchmark/cudnn_peer.hpp"

#include <algorithm>
#include <chrono>

namespace wavetile::profiler {

namespace {

constexpr std::size_t most_workspace_bytes = std::size_t{8} << 30;
/// For each interface. Some engines compile their kernels, which has no bound of its own.
constexpr std::chrono::seconds search_time_limit{7};
constexpr std::size_t most_finalists = 6;
constexpr int final_rounds = 12;

struct TimedCandidate {
    std::string name;
    Call call;
    double milliseconds;
};

/// The best of a few calls after a first, untimed one.
double quick_milliseconds(const Call& call, Stream stream) {
    constexpr int tries = 3;
    call();
    double best = milliseconds_of(call, stream);
    for (int i = 1; i < tries; ++i) best = min(best, milliseconds_of(call, stream));
    return best;
}

/// Adds the candidates that work. Heuristics list many that do not, so those pass in silence.
void run_heat(const std::vector<CudnnCandidate>& candidates, Stream stream,
              std::vector<TimedCandidate>& timed) {
    const auto deadline = std::chrono::steady_clock::now() + search_time_limit;
    const std::size_t earlier = timed.size();
    std::string last_refusal = "cuDNN offered no candidates";
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (std::chrono::steady_clock::now() > deadline) {
            warn("the time limit left out the " + std::to_string(candidates.size() - i) +
                 " least likely of cuDNN's " + std::to_string(candidates.size()) + " candidates");
            break;
        }
        try {
            const Call call = candidates[i].prepare();
            timed.push_back({candidates[i].name, call, quick_milliseconds(call, stream)});
        } catch (const Failure& failure) {
            last_refusal = failure.what();
            static_cast<void>(cudaGetLastError());
        }
    }
    if (timed.size() == earlier) throw Failure(last_refusal);
}

/// Single timings are too noisy to tell close candidates apart, so the best few race as graphs.
TimedCandidate run_final(std::vector<TimedCandidate> timed, Stream stream) {
    std::ranges::sort(timed, {}, &TimedCandidate::milliseconds);
    std::vector<TimedCandidate> finalists;
    std::vector<Replay> replays;
    for (const TimedCandidate& candidate : timed) {
        if (finalists.size() == most_finalists) break;
        try {
            replays.emplace_back(candidate.call, stream);
            finalists.push_back(candidate);
        } catch (const Failure& failure) {
            warn("cuDNN's " + candidate.name + " cannot be captured: " + failure.what());
        }
    }
    if (finalists.empty()) throw Failure("cuDNN has no way to run this problem");

    Race race(std::move(replays));
    race.warm_up(1);
    for (int round = 0; round < final_rounds; ++round) race.run_round();
    for (std::size_t i = 0; i < finalists.size(); ++i) {
        finalists[i].milliseconds = race.median_milliseconds(i);
    }
    return std::ranges::min(finalists, {}, &TimedCandidate::milliseconds);
}

CudnnTask task_of(const ConvCase& conv, const Pointers& pointers, cudnnHandle_t handle,
                  Workspace workspace) {
    // cuDNN's graph API takes every pointer as writable.
    void* first = const_cast<void*>(pointers.first);
    void* second = const_cast<void*>(pointers.second);
    CudnnTask task{.conv = conv,
                   .handle = handle,
                   .workspace = workspace,
                   .input = first,
                   .filter = second,
                   .output = pointers.output};
    if (conv.direction == ConvDirection::backward_data) std::swap(task.input, task.output);
    if (conv.direction == ConvDirection::backward_weight) std::swap(task.filter, task.output);
    return task;
}

}  // namespace

CudnnPeer::CudnnPeer(const Device& device, Stream stream)
    : stream_(stream),
      handle_(cudnn_owned(cudnnCreate, cudnnDestroy)),
      workspace_(
          checked(DeviceBuffer::allocate(min(most_workspace_bytes, device.memory_bytes / 4)))) {
    check_cudnn(cudnnSetStream(handle_.get(), stream), "setting the stream");
}

PeerChoice CudnnPeer::fastest(const ConvCase& conv, const Pointers& pointers) const {
    const CudnnTask task = task_of(conv, pointers, handle_.get(), workspace_);
    std::vector<TimedCandidate> timed;
    const auto search = [&](const std::string& interface, const auto& candidates_for) {
        try {
            run_heat(candidates_for(task), stream_, timed);
        } catch (const Failure& failure) {
            warn(conv.name + ": cuDNN's " + interface + " is left out: " + failure.what());
            static_cast<void>(cudaGetLastError());
        }
    };
    search("legacy search", legacy_candidates);
    search("graph API", backend_candidates);
    const TimedCandidate winner = run_final(timed, stream_);
    return {.description = winner.name + ", the best of " + std::to_string(timed.size()),
            .call = winner.call};
}

}  // namespace wavetile::profiler
