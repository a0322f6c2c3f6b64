// The layers that are timed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/network.hpp"

namespace wavetile::profiler {

struct LayerCase {
    /// Such as "relu/f16/nhwc".
    std::string name;
    std::string type;
    ChannelOrder order;
    net::Layer layer;
};

/// At their own batch, each input has about 10^8 elements, which is well beyond any L2.
std::vector<LayerCase> layer_cases(std::optional<Long> batch);

}  // namespace wavetile::profiler
