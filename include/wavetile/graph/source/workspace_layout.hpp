// Where in the workspace the values lie that pass from one kernel to another.
#pragma once

#include <vector>

#include "wavetile/graph/source/fusion.hpp"

namespace wavetile::graph::detail {

struct WorkspaceLayout {
    /// In bytes, for each of the program's values. -1 for one that is not in the workspace.
    std::vector<Long> offsets;
    Long bytes = 0;
};

/// Values that are not alive at the same time may share memory.
WorkspaceLayout lay_out_workspace(const Program& program, const std::vector<Kernel>& kernels);

}  // namespace wavetile::graph::detail
