// Work that is recorded once and then timed on the device, without the host's share of a launch.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "wavetile/runtime/stream.hpp"

namespace wavetile::detail {

/// A graph on a GPU. The emulator and HIP 5 call `queue` again.
class Replay {
public:
    using Queue = std::function<Status(Stream)>;

    /// Nothing runs yet. `queue` must not allocate or wait, and what it refers to must outlive
    /// this.
    static Result<Replay> record(const Queue& queue, Stream stream) {
// HIP 5 runs a module's kernel at once, and leaves it out of the graph.
#if defined(WAVETILE_BACKEND_EMULATOR) || (defined(WAVETILE_BACKEND_HIP) && HIP_VERSION_MAJOR < 6)
        return Replay(queue, stream);
#else
        using backend::checked;
        WAVETILE_TRY(checked(
            WAVETILE_GPU(StreamBeginCapture)(stream, WAVETILE_GPU(StreamCaptureModeThreadLocal)),
            "starting a capture"));
        const Status queued = queue(stream);
        // Also after a failure, since a stream that is left capturing is of no use to anyone.
        WAVETILE_GPU(Graph_t) graph = nullptr;
        Status status =
            checked(WAVETILE_GPU(StreamEndCapture)(stream, &graph), "capturing a graph");
        WAVETILE_GPU(GraphExec_t) executable = nullptr;
        if (queued && status) {
            status = checked(WAVETILE_GPU(GraphInstantiateWithFlags)(&executable, graph, 0),
                             "preparing a graph");
        }
        if (graph != nullptr) static_cast<void>(WAVETILE_GPU(GraphDestroy)(graph));
        if (executable == nullptr) {
            // Otherwise a later, unrelated call would find this error.
            static_cast<void>(WAVETILE_GPU(GetLastError)());
            return queued ? status : queued;
        }
        const std::shared_ptr<std::remove_pointer_t<decltype(executable)>> owner(
            executable,
            [](auto owned) { static_cast<void>(WAVETILE_GPU(GraphExecDestroy)(owned)); });
        return Replay(
            [owner](Stream into) {
                return checked(WAVETILE_GPU(GraphLaunch)(owner.get(), into), "replaying a graph");
            },
            stream);
#endif
    }

    /// The device's time for what `queue` puts on the stream. It includes any wait for the host.
    static Result<double> milliseconds_of(const Queue& queue, Stream stream) {
        auto timer = Timer::create();
        if (!timer) return timer.status();
        WAVETILE_TRY(timer->start(stream));
        WAVETILE_TRY(queue(stream));
        WAVETILE_TRY(timer->stop(stream));
        return timer->milliseconds();
    }

    /// Queues it once, and does not wait.
    Status launch() const { return launch_(stream_); }

    /// Runs it once.
    Result<double> milliseconds() const { return milliseconds_of(launch_, stream_); }

private:
    Replay(Queue launch, Stream stream) : launch_(std::move(launch)), stream_(stream) {}

    Queue launch_;
    Stream stream_;
};

}  // namespace wavetile::detail
