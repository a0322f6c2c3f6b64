// Takes the place of peer/ in a build without cuDNN and cuBLASLt.
#include "benchmark/peer.hpp"

namespace wavetile::profiler {

std::unique_ptr<Peer> make_peer(const Device& /*device*/, Stream /*stream*/,
                                const BenchmarkOptions& /*options*/) {
    return nullptr;
}

}  // namespace wavetile::profiler
