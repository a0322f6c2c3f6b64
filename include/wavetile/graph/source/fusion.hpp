// A program's operations, grouped into kernels.
#pragma once

#include <vector>

#include "wavetile/graph/source/program.hpp"

namespace wavetile::graph::detail {

/// Operations that run as one: formulas, some other operation, or a product and its epilogue.
struct Kernel {
    /// The operation that is no formula. Null for an elementwise kernel.
    const Operation* anchor = nullptr;
    std::vector<const Operation*> formulas{};
    /// What the formulas read, other than each other's results and the anchor's.
    std::vector<ValueId> tensors{};
    std::vector<ValueId> scalars{};
    /// What goes to memory.
    std::vector<ValueId> outputs{};

    /// All that it reads.
    std::vector<ValueId> inputs() const;
};

/// The kernels are in an order in which they can run, and point into the program. Unless it
/// `fuses`, each has one operation.
std::vector<Kernel> cut_into_kernels(const Program& program, bool fuses);

}  // namespace wavetile::graph::detail
