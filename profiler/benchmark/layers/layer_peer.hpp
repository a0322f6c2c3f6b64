// The vendor's ways to run a layer.
#pragma once

#include <functional>
#include <vector>

#include "benchmark/layers/layer_cases.hpp"
#include "benchmark/replay.hpp"

namespace wavetile::profiler {

struct PeerTensors {
    void* x;
    void* y;
    void* dy;
    void* dx;
};

/// Any of these calls may throw a `Failure`, if the library declines. The backward ones need a
/// forward one to have run.
struct PeerCalls {
    std::vector<Call> forward;
    std::vector<Call> backward;
};

/// It throws a `Failure` if the library has no such layer. The calls last until its next use.
using LayerPeer = std::function<PeerCalls(const LayerCase&, const PeerTensors&)>;

LayerPeer open_cudnn_layers(Stream stream);

}  // namespace wavetile::profiler
