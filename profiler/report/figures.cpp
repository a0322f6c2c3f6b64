// What all the reports derive, so that they cannot disagree.
#include "report/figures.hpp"

#include <cmath>
#include <limits>

namespace wavetile::profiler {
namespace {

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

double quotient(double amount, double unit) {
    return is_known(amount) && is_known(unit) ? amount / unit : no_figure;
}

}  // namespace

const char* name_of(Measurement::Outcome outcome) {
    switch (outcome) {
        case Measurement::Outcome::verified: return "verified";
        case Measurement::Outcome::unverified: return "unverified";
        case Measurement::Outcome::wrong: return "wrong";
        case Measurement::Outcome::refused: return "refused";
        case Measurement::Outcome::dropped: return "dropped";
        case Measurement::Outcome::failed: return "failed";
    }
    return "";
}

const char* name_of(ProblemReport::Origin origin) {
    switch (origin) {
        case ProblemReport::Origin::measured: return "measured";
        case ProblemReport::Origin::stored: return "stored";
        case ProblemReport::Origin::guessed: return "guessed";
        case ProblemReport::Origin::named: return "named";
    }
    return "";
}

bool is_known(double figure) { return std::isfinite(figure) && figure > 0; }

Figures figures_of(const ProblemReport& problem, const Measurement& measurement) {
    const double time = is_known(measurement.milliseconds) ? measurement.milliseconds : no_figure;
    return {.milliseconds = time,
            .teraflops_per_second = quotient(problem.flops, time * 1e9),
            .gigabytes_per_second = quotient(problem.bytes, time * 1e6)};
}

const Measurement* best_of(const ProblemReport& problem) {
    const bool has_one = problem.best && *problem.best < problem.measurements.size();
    return has_one ? &problem.measurements[*problem.best] : nullptr;
}

Figures best_figures_of(const ProblemReport& problem) {
    const Measurement* const best = best_of(problem);
    return figures_of(problem, best != nullptr ? *best : Measurement{});
}

double total_milliseconds(const ProblemReport& problem) {
    return best_figures_of(problem).milliseconds * problem.count;
}

double total_milliseconds(const Report& report) {
    double total = 0;
    for (const ProblemReport& problem : report.problems) {
        if (const double time = total_milliseconds(problem); is_known(time)) total += time;
    }
    return total > 0 ? total : no_figure;
}

double intensity_of(const ProblemReport& problem) { return quotient(problem.flops, problem.bytes); }

}  // namespace wavetile::profiler
