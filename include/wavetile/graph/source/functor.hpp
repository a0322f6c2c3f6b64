// A kernel's formulas as one functor, for the online compiler. No text of the caller's is in it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wavetile/graph/source/step.hpp"
#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::graph::detail {

/// It takes the anchor's sum, if there is an anchor, and then the kernel's `tensors`. Its members
/// are the kernel's `scalars`, so their values do not change the source.
class Functor {
public:
    static constexpr const char* type = "GraphFunction";
    using StateBuffer = Array<std::byte, sizeof(wavetile::detail::FunctorWords)>;

    /// Both must outlive it.
    Functor(const Program& program, const Kernel& kernel);

    std::string source() const;
    /// The types of the kernel's `tensors` and `outputs`, by name.
    std::vector<std::string> input_types() const;
    std::vector<std::string> output_types() const;

    int state_bytes() const;
    std::span<const std::byte> state(const Binding& binding, StateBuffer& buffer) const;

private:
    const Program& program_;
    const Kernel& kernel_;
    bool has_double_scalars_;
};

}  // namespace wavetile::graph::detail
