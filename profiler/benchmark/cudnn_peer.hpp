// cuDNN at its best, as the peer that our times are set against.
#pragma once

#include <string>

#include "benchmark/cudnn_api.hpp"

namespace wavetile::profiler {

struct PeerChoice {
    /// The winner, and how wide the search was.
    std::string description;
    Call call;
};

class CudnnPeer {
public:
    CudnnPeer(const Device& device, Stream stream);

    /// Times all that cuDNN offers through both of its interfaces. The output is overwritten.
    PeerChoice fastest(const ConvCase& conv, const Pointers& pointers) const;

private:
    Stream stream_;
    CudnnOwned<cudnnHandle_t> handle_;
    DeviceBuffer workspace_;
};

}  // namespace wavetile::profiler
