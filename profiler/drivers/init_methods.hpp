// The values that the `init` argument picks.
#pragma once

#include <string>

#include "host/tensors.hpp"

namespace wavetile::profiler {

/// Where the drivers' init methods differ.
enum class InitStyle { convolution, backward_weight, gemm };

std::string init_help(InitStyle style);

/// `second` is the packed second input, with its dimensions in storage order.
InputValues initial_values(Long method, InitStyle style, const reference::ElementType& type,
                           const reference::Shape& second);

}  // namespace wavetile::profiler
