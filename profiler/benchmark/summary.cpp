// Sums up a set's outcomes.
#include "benchmark/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace wavetile::profiler {

namespace {

struct TitledFigure {
    double value;
    std::string title;
};

/// Those that were measured, the least first.
std::vector<TitledFigure> sorted_figures(const SetRecord& set,
                                         const std::function<double(const Outcome&)>& figure_of) {
    std::vector<TitledFigure> figures;
    for (const auto& [title, outcome] : set.outcomes) {
        const double value = figure_of(outcome);
        if (!std::isnan(value)) figures.push_back({.value = value, .title = title});
    }
    std::ranges::sort(figures, {}, &TitledFigure::value);
    return figures;
}

std::string ratio_line(const char* label, const std::vector<TitledFigure>& ratios) {
    if (ratios.empty()) return "";
    double logarithms = 0;
    for (const TitledFigure& ratio : ratios) logarithms += std::log(ratio.value);
    return fmt::format("  {}: geometric mean {:.3f} of {}, least {:.3f} ({})\n", label,
                       std::exp(logarithms / static_cast<double>(ratios.size())), ratios.size(),
                       ratios.front().value, ratios.front().title);
}

}  // namespace

std::string summary_of(const SetRecord& set) {
    const auto count_with = [&](std::string Outcome::* error) {
        return std::ranges::count_if(
            set.outcomes, [&](const TitledOutcome& one) { return !(one.outcome.*error).empty(); });
    };
    std::string text = fmt::format("{}: {} problems, {} with an error, {} with one of the peer's\n",
                                   set.name, set.outcomes.size(), count_with(&Outcome::error),
                                   count_with(&Outcome::peer_error));
    text += ratio_line("the peer's time over ours", sorted_figures(set, &Outcome::ratio));
    text += ratio_line("tuned time over untuned", sorted_figures(set, &Outcome::untuned_ratio));
    const auto host_times = sorted_figures(set, &Outcome::host_microseconds);
    if (!host_times.empty()) {
        text += fmt::format("  largest host time: {:.1f} us ({})\n", host_times.back().value,
                            host_times.back().title);
    }
    const WallTime& wall = set.wall;
    return text + fmt::format(
                      "  wall time {:.1f} s: compile {:.1f}, data {:.1f}, tune {:.1f}, "
                      "verify {:.1f}, peer search {:.1f}, race {:.1f}\n",
                      set.since_start.seconds(), wall.compile, wall.data, wall.tune, wall.verify,
                      wall.peer_search, wall.race);
}

}  // namespace wavetile::profiler
