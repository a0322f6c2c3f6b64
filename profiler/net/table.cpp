#include "net/table.hpp"

#include <fmt/format.h>

#include "report/figures.hpp"
#include "report/text.hpp"

namespace wavetile::profiler::net {

void print_table(const std::vector<StepReport>& steps, bool have_run) {
    constexpr std::size_t shape_columns = 4;
    std::vector<std::vector<std::string>> rows{
        {"step", "layer", "input", "output", "ms", "TFlop/s", "GB/s", "share", "check"}};
    double total = 0;
    for (const StepReport& step : steps) total += total_milliseconds(step.figures);
    for (const auto& [call, layer, problem] : steps) {
        const Figures figures = best_figures_of(problem);
        rows.push_back({call, layer->name.empty() ? "-" : printable_text(layer->name),
                        lengths_text(layer->input), lengths_text(layer->output),
                        fmt::format("{:.4f}", figures.milliseconds),
                        problem.flops > 0 ? rounded_text(figures.teraflops_per_second) : "-",
                        rounded_text(figures.gigabytes_per_second),
                        fmt::format("{:.1f}%", total_milliseconds(problem) / total * 100),
                        name_of(problem.measurements.front().outcome)});
    }

    std::vector<std::size_t> widths(have_run ? rows.front().size() : shape_columns);
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = max(widths[i], row[i].size());
    }
    for (const auto& row : rows) {
        for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
            fmt::print(fmt::runtime(i < shape_columns ? "{:<{}}  " : "{:>{}}  "), row[i],
                       widths[i]);
        }
        fmt::print("{}\n", row[widths.size() - 1]);
    }
    if (have_run) fmt::print("Total running time(ms): {:.6f}\n", total);
}

}  // namespace wavetile::profiler::net
