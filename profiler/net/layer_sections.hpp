// The keys of each kind of layer, and the shape of its output.
#pragma once

#include "net/network.hpp"
#include "net/sections.hpp"

namespace wavetile::profiler::net {

/// Given a layer's `input`, it sets the `kind`, and the `output` if that differs from the input.
/// It throws a `Failure` that names a bad setting.
using LayerReader = void (*)(Section& section, ChannelOrder order, Layer& layer);

/// Throws a `Failure` if the heading is not a layer's.
LayerReader reader_for(const Section& section);

}  // namespace wavetile::profiler::net
