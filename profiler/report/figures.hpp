// The numbers that reports derive from a measurement. Where one is missing, it is not finite.
#pragma once

#include "report/report.hpp"

namespace wavetile::profiler {

struct Figures {
    double milliseconds;
    double teraflops_per_second;
    double gigabytes_per_second;
};

Figures figures_of(const ProblemReport& problem, const Measurement& measurement);

/// Null if the problem has none.
const Measurement* best_of(const ProblemReport& problem);

Figures best_figures_of(const ProblemReport& problem);

/// The best solution's time for all of the problem's occurrences.
double total_milliseconds(const ProblemReport& problem);

/// Of the problems that have a time.
double total_milliseconds(const Report& report);

/// Flops for each byte of the operands.
double intensity_of(const ProblemReport& problem);

/// False for zero too, which stands for a missing number and has no logarithm.
bool is_known(double figure);

}  // namespace wavetile::profiler
