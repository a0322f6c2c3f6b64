// `--capture`: writes a plan's launches as files that a simulator or a real AMD GPU can replay.
#pragma once

#include <filesystem>
#include <string>

#include "host/tensors.hpp"

namespace wavetile::profiler {

struct CapturedTensor {
    /// Letters only.
    std::string name;
    const reference::ElementType* type;
    /// In storage order.
    reference::Shape shape;
    /// For the output, what it should become.
    const HostTensor* values;
};

struct Capture {
    Target target;
    const AnyPlan* plan;
    CapturedTensor first;
    CapturedTensor second;
    CapturedTensor output;
};

/// Throws a `Failure` if a capture for this chip cannot go there. It changes nothing.
void check_capture(const std::filesystem::path& directory, Target target);

/// Gives the path of its `launch.json`. Throws `Failure`.
std::filesystem::path write_capture(const std::filesystem::path& directory, const Capture& capture);

}  // namespace wavetile::profiler
