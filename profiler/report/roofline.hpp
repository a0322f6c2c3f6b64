// The roofline plot: each problem's speed against its arithmetic intensity.
#pragma once

#include <string>

#include "report/report.hpp"

namespace wavetile::profiler {

/// An HTML figure, or nothing if no problem has a time. Each point links to `#problem-N`, from 1.
std::string roofline_figure(const Report& report);

}  // namespace wavetile::profiler
