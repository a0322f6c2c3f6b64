// Graph capture, on the runtimes that have it.
#pragma once

#include <functional>

#include "support/device.hpp"

#if !defined(WAVETILE_BACKEND_EMULATOR)

namespace wavetile::test {

/// What `queue` puts on a stream, recorded and not run. The strictest capture mode fails the test
/// if it allocates, waits or uses another stream.
class CapturedGraph {
public:
    explicit CapturedGraph(const std::function<Status(Stream)>& queue)
        : stream_(require(OwnedStream::create())) {
        check(
            WAVETILE_GPU(StreamBeginCapture)(stream_.get(), WAVETILE_GPU(StreamCaptureModeGlobal)));
        const Status status = queue(stream_.get());
        check(WAVETILE_GPU(StreamEndCapture)(stream_.get(), &graph_));
        require(status);
        check(WAVETILE_GPU(GraphInstantiateWithFlags)(&executable_, graph_, 0));
    }
    CapturedGraph(const CapturedGraph&) = delete;
    CapturedGraph& operator=(const CapturedGraph&) = delete;
    ~CapturedGraph() {
        static_cast<void>(WAVETILE_GPU(GraphExecDestroy)(executable_));
        static_cast<void>(WAVETILE_GPU(GraphDestroy)(graph_));
    }

    std::size_t launches() const {
        std::size_t count = 0;
        check(WAVETILE_GPU(GraphGetNodes)(graph_, nullptr, &count));
        return count;
    }

    void replay() const {
        check(WAVETILE_GPU(GraphLaunch)(executable_, stream_.get()));
        require(synchronize(stream_.get()));
    }

private:
    static void check(WAVETILE_GPU(Error_t) error) {
        require(detail::backend::checked(error, "a graph call"));
    }

    OwnedStream stream_;
    WAVETILE_GPU(Graph_t) graph_ = nullptr;
    WAVETILE_GPU(GraphExec_t) executable_ = nullptr;
};

}  // namespace wavetile::test

#endif
