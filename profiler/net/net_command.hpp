// `net`: times each layer of a network that one of DNNMark's files describes.
#pragma once

#include "host/failure.hpp"

namespace wavetile::profiler::net {

/// `words` is the whole command line. It gives the exit status, or throws a `Failure`.
int net_command(Words words);

}  // namespace wavetile::profiler::net
