// What `net` prints.
#pragma once

#include <string>
#include <vector>

#include "net/network.hpp"
#include "report/report.hpp"

namespace wavetile::profiler::net {

struct StepReport {
    /// DNNMark's label and the layer's index, such as "ConvFwd_0".
    std::string call;
    const Layer* layer;
    /// Its one measurement is the mean of `count` passes.
    ProblemReport figures;
};

/// Only the shapes, unless the steps `have_run`.
void print_table(const std::vector<StepReport>& steps, bool have_run);

}  // namespace wavetile::profiler::net
