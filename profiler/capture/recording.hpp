// A plan's launches as data: each one's kernel, grid and arguments, and where those hold pointers.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "host/any_plan.hpp"

namespace wavetile::profiler {

struct PointerField {
    /// Within the arguments.
    std::size_t offset;
    /// The first input, the second, the output or the workspace, counting from 0.
    int buffer;
    Long buffer_offset;
};

struct RecordedLaunch {
    /// As C++ spells it.
    std::string kernel_type;
    int blocks;
    int threads;
    int lds_bytes;
    /// With zeros where the pointers go.
    std::string arguments;
    std::vector<PointerField> pointers{};
};

/// It runs no kernel, and needs no memory for the tensors. Throws `Failure`.
std::vector<RecordedLaunch> record_launches(const AnyPlan& plan);

}  // namespace wavetile::profiler
