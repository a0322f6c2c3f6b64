// The vendor's library, at its best, as what our times are set against.
#pragma once

#include <memory>
#include <string>

#include "benchmark/arena.hpp"
#include "benchmark/options.hpp"
#include "benchmark/replay.hpp"

namespace wavetile::profiler {

struct PeerChoice {
    /// The winner, and how wide the search was.
    std::string description;
    Call call;
};

class Peer {
public:
    virtual ~Peer() = default;

    /// The libraries, with their versions.
    virtual std::string name() const = 0;
    virtual std::size_t workspace_bytes() const = 0;
    /// The output is overwritten. Throws a `Failure` if there is no way to run the problem.
    virtual PeerChoice fastest(const Problem& problem, const ProblemTensors& tensors,
                               Workspace workspace) = 0;
};

/// Null in a build that has no peer.
std::unique_ptr<Peer> make_peer(const Device& device, Stream stream,
                                const BenchmarkOptions& options);

}  // namespace wavetile::profiler
