// The keys of each kind of layer, and the shape of its output.
#pragma once

#include "net/network.hpp"
#include "net/sections.hpp"

namespace wavetile::profiler::net {

using LayerReader = void (*)(Section& section, ChannelOrder order, Layer& layer);

/// The function that sets a layer's `kind`, and its `output` if that differs from its `input`. Both
/// throw `Failure`.
LayerReader reader_for(const Section& section);

}  // namespace wavetile::profiler::net
