// Draws the roofline plot as SVG. Its colours come from the page's style sheet.
#include "report/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "report/figures.hpp"
#include "report/text.hpp"

namespace wavetile::profiler {
namespace {

constexpr double plot_left = 72;
constexpr double plot_right = 1080;
constexpr double plot_top = 12;
constexpr double plot_bottom = 420;

/// Spreads whole decades between two positions. It takes logarithms, which cannot overflow.
class LogarithmicAxis {
public:
    LogarithmicAxis(double start, double end) : start_(start), end_(end) {}

    void include(double logarithm) {
        constexpr double margin = 0.08;
        first_ = std::min(first_, static_cast<int>(std::floor(logarithm - margin)));
        last_ = std::max(last_, static_cast<int>(std::ceil(logarithm + margin)));
    }

    double position(double logarithm) const {
        return start_ + (logarithm - first_) / (last_ - first_) * (end_ - start_);
    }

    int first() const { return first_; }
    int last() const { return last_; }

    /// Decades from one label to the next.
    int step() const { return (last_ - first_ + 9) / 10; }

private:
    double start_;
    double end_;
    int first_ = std::numeric_limits<int>::max();
    int last_ = std::numeric_limits<int>::min();
};

std::string decade_label(int exponent) {
    if (std::abs(exponent) > 4) return fmt::format("1e{}", exponent);
    return fmt::format("{:g}", std::pow(10.0, exponent));
}

class Roofline {
public:
    explicit Roofline(const Report& report)
        : report_(report), total_milliseconds_(total_milliseconds(report)) {
        for (std::size_t index = 0; index < report.problems.size(); ++index) {
            const ProblemReport& problem = report.problems[index];
            const double speed = best_figures_of(problem).teraflops_per_second;
            if (!is_known(speed) || !is_known(intensity_of(problem))) continue;
            plotted_.push_back(index);
            across_.include(std::log10(intensity_of(problem)));
            up_.include(std::log10(speed));
            if (series_of(problem.type) == types_.size()) types_.push_back(problem.type);
        }
        for (const std::string& type : types_) {
            if (!is_known(compute_peak(type))) continue;
            up_.include(std::log10(compute_peak(type)));
            if (is_known(memory_peak())) across_.include(ridge(type));
        }
        // Large points go first, so that small ones stay in reach of the pointer.
        std::sort(plotted_.begin(), plotted_.end(),
                  [&](std::size_t a, std::size_t b) { return radius(a) > radius(b); });
    }

    std::string figure() const {
        if (plotted_.empty()) return "";
        std::string drawing = grid() + memory_roof();
        for (const std::string& type : types_) drawing += compute_roof(type);
        for (const std::size_t index : plotted_) drawing += point(index);
        return fmt::format(
            R"(<figure><div class="scroll"><svg viewBox="0 0 1100 470" aria-label="Roofline plot">)"
            "\n{}</svg></div>\n<figcaption>{}</figcaption></figure>\n",
            drawing, legend());
    }

private:
    /// In TFlop/s, or 0.
    double compute_peak(const std::string& type) const {
        const auto found = report_.peak_flops_per_second.find(type);
        return found != report_.peak_flops_per_second.end() ? found->second / 1e12 : 0;
    }

    /// In TB/s, or 0.
    double memory_peak() const { return report_.peak_bytes_per_second.value_or(0) / 1e12; }

    /// The logarithm of the intensity at which the type's roof meets the memory's.
    double ridge(const std::string& type) const {
        return std::log10(compute_peak(type)) - std::log10(memory_peak());
    }

    std::size_t series_of(const std::string& type) const {
        return std::find(types_.begin(), types_.end(), type) - types_.begin();
    }

    std::string colour_class(const std::string& type) const {
        constexpr std::size_t colours = 8;
        return fmt::format("series{}", series_of(type) % colours);
    }

    double radius(std::size_t index) const {
        const double share = total_milliseconds(report_.problems[index]) / total_milliseconds_;
        return 3 + (is_known(share) ? 11 * std::sqrt(share) : 0);
    }

    static std::string line(const std::string& style, double x1, double y1, double x2, double y2) {
        return fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x1, y1,
                           x2, y2);
    }

    static std::string label(const char* anchor, double x, double y, const std::string& text) {
        return fmt::format("<text text-anchor=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n", anchor,
                           x, y, text);
    }

    std::string grid() const {
        std::string drawing;
        for (int decade = across_.first(); decade <= across_.last(); decade += across_.step()) {
            const double x = across_.position(decade);
            drawing += line("grid", x, plot_top, x, plot_bottom) +
                       label("middle", x, plot_bottom + 20, decade_label(decade));
        }
        for (int decade = up_.first(); decade <= up_.last(); decade += up_.step()) {
            const double y = up_.position(decade);
            drawing += line("grid", plot_left, y, plot_right, y) +
                       label("end", plot_left - 8, y + 4, decade_label(decade));
        }
        return drawing +
               label("middle", (plot_left + plot_right) / 2, plot_bottom + 44,
                     "Arithmetic intensity (flop/byte)") +
               R"svg(<g transform="rotate(-90)">)svg" +
               label("middle", -(plot_top + plot_bottom) / 2, 14,
                     report_.is_emulated ? "TFlop/s (emulated)" : "TFlop/s") +
               "</g>\n";
    }

    std::string memory_roof() const {
        if (!is_known(memory_peak())) return "";
        const double offset = std::log10(memory_peak());
        double highest = 0;
        for (const std::string& type : types_) {
            if (is_known(compute_peak(type))) highest = std::max(highest, compute_peak(type));
        }
        const double ceiling = highest > 0 ? std::log10(highest) : up_.last();
        const double from = std::max<double>(across_.first(), up_.first() - offset);
        const double to = std::min<double>(across_.last(), ceiling - offset);
        if (from >= to) return "";
        return line("roof memory", across_.position(from), up_.position(from + offset),
                    across_.position(to), up_.position(to + offset));
    }

    std::string compute_roof(const std::string& type) const {
        if (!is_known(compute_peak(type))) return "";
        const double from = is_known(memory_peak()) ? across_.position(ridge(type)) : plot_left;
        const double y = up_.position(std::log10(compute_peak(type)));
        // Dashes let the roof of an earlier type with the same peak show through.
        const bool is_shared = std::any_of(types_.begin(), types_.begin() + series_of(type),
                                           [&](const std::string& earlier) {
                                               return compute_peak(earlier) == compute_peak(type);
                                           });
        return line((is_shared ? "roof shared " : "roof ") + colour_class(type), from, y,
                    plot_right, y);
    }

    std::string point(std::size_t index) const {
        const ProblemReport& problem = report_.problems[index];
        const Figures figures = best_figures_of(problem);
        const std::string tooltip = fmt::format(
            "{}\n{}\n{} ms{} × {}, {} TFlop/s, {} flop/byte", markup_text(problem.problem),
            markup_text(best_of(problem)->solution), rounded_text(figures.milliseconds),
            report_.is_emulated ? " (emulated)" : "", problem.count,
            rounded_text(figures.teraflops_per_second), rounded_text(intensity_of(problem)));
        return fmt::format(
            R"(<a href="#problem-{}"><circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{:.1f}">)"
            "<title>{}</title></circle></a>\n",
            index + 1, colour_class(problem.type),
            across_.position(std::log10(intensity_of(problem))),
            up_.position(std::log10(figures.teraflops_per_second)), radius(index), tooltip);
    }

    /// Roofs are named here, since types with equal peaks would write over each other in the plot.
    std::string legend() const {
        std::string keys;
        for (const std::string& type : types_) {
            const double peak = compute_peak(type);
            keys += fmt::format(R"(<span><i class="{}">●</i> {}{}</span>)", colour_class(type),
                                markup_text(type),
                                is_known(peak) ? ", peak " + rounded_text(peak) + " TFlop/s" : "");
        }
        if (is_known(memory_peak())) {
            keys += fmt::format(R"(<span><i class="memory">╱</i> memory, peak {} GB/s</span>)",
                                rounded_text(memory_peak() * 1e3));
        }
        return keys + "<span>A larger point takes more of the total time.</span>";
    }

    const Report& report_;
    double total_milliseconds_;
    std::vector<std::size_t> plotted_;
    std::vector<std::string> types_;
    LogarithmicAxis across_{plot_left, plot_right};
    LogarithmicAxis up_{plot_bottom, plot_top};
};

}  // namespace

std::string roofline_figure(const Report& report) { return Roofline(report).figure(); }

}  // namespace wavetile::profiler
