// The options of `net`: DNNMark's own flags, and ours.
#pragma once

#include "net/network.hpp"
#include "tool/options.hpp"

namespace wavetile::profiler::net {

enum class Passes { forward, backward, both };

struct NetOptions {
    /// Its one word is the network's file.
    Options common;
    ReadingOptions reading;
    std::string type = "f32";
    Passes passes = Passes::both;
    bool warms_up = false;
    Long iterations = 1;
    bool logs_each_call = false;
    bool verifies = false;
};

/// The second word is "net". Throws a `Failure` that names a bad option.
NetOptions parse_net_options(Words words);

}  // namespace wavetile::profiler::net
