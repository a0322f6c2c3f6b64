// A network's steps in the order in which they run, and the tensors between them.
#pragma once

#include "net/step.hpp"

namespace wavetile::profiler::net {

struct ScheduledStep {
    /// An index into the network.
    std::size_t layer;
    bool is_backward;
    Step step;
};

/// Forward in the file's order, then backward in the reverse. The steps refer to `network` and to
/// `store`.
std::vector<ScheduledStep> schedule_of(const Network& network, const reference::ElementType& type,
                                       ChannelOrder order, bool goes_backward, TensorStore& store);

}  // namespace wavetile::profiler::net
