// Checks results against the host's reference, in less time than a race takes.
#pragma once

#include <vector>

#include "benchmark/arena.hpp"
#include "benchmark/replay.hpp"
#include "wavetile/reference/verify.hpp"

namespace wavetile::profiler {

/// Unlike `reference::verify`, it does not survey the inputs, and it sums its sample once for all
/// the results that it is shown.
class Verifier {
public:
    Verifier(const Problem& problem, const ProblemTensors& tensors, Target target);

    /// Poisons the output, makes the call, and checks the sample and whatever still looks poisoned.
    reference::Verdict verdict_on(const Call& call, Stream stream);

private:
    std::vector<reference::Comparison> comparisons_at(const std::vector<Long>& indices) const;

    reference::Operation operation_;
    ProblemTensors tensors_;
    reference::Inputs inputs_;
    const reference::ElementType* output_type_;
    reference::VerifyOptions options_;
    std::vector<reference::Comparison> sample_;
};

}  // namespace wavetile::profiler
