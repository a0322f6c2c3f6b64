// The report for people: one page that needs no script and no other file.
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "report/figures.hpp"
#include "report/output_file.hpp"
#include "report/report.hpp"
#include "report/roofline.hpp"
#include "report/style_sheet.hpp"
#include "report/text.hpp"

namespace wavetile::profiler {
namespace {

/// Indices by rising key. Equal keys keep their order.
std::vector<std::size_t> order_by(const std::vector<double>& keys) {
    std::vector<std::size_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return keys[a] != keys[b] ? keys[a] < keys[b] : a < b;
    });
    return order;
}

std::string duration_markup(double milliseconds) {
    if (!is_known(milliseconds)) return "–";
    if (milliseconds >= 1e3) return rounded_text(milliseconds / 1e3) + " s";
    return rounded_text(milliseconds) + " ms";
}

std::string figure_cells(const Figures& figures) {
    return fmt::format("<td>{}</td><td>{}</td><td>{}</td>", rounded_text(figures.milliseconds),
                       rounded_text(figures.teraflops_per_second),
                       rounded_text(figures.gigabytes_per_second));
}

std::string outcome_cell(const Measurement& measurement) {
    return fmt::format(R"(<td class="text {0}">{0}</td>)", name_of(measurement.outcome));
}

class Page {
public:
    explicit Page(const Report& report)
        : report_(report), total_milliseconds_(total_milliseconds(report)) {}

    std::string markup() const {
        return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wavetile on {0}</title>
<style>{1}</style></head>
<body><h1>wavetile on {0}</h1>
{2}{3}{4}{5}</body></html>
)",
                           markup_text(report_.device), report_style_sheet, summary(), errors(),
                           roofline(), problems());
    }

private:
    const char* emulated() const { return report_.is_emulated ? " (emulated)" : ""; }

    std::string figure_headings() const {
        return fmt::format("<th>ms{}</th><th>TFlop/s</th><th>GB/s</th>", emulated());
    }

    std::string summary() const {
        std::size_t timed = 0;
        std::size_t faults = 0;
        double flops = 0;
        for (const ProblemReport& problem : report_.problems) {
            faults += problem.fault_count();
            if (!is_known(total_milliseconds(problem))) continue;
            ++timed;
            if (is_known(problem.flops)) flops += problem.flops * problem.count;
        }
        std::string markup;
        if (!report_.command.empty()) markup += "<pre>" + markup_text(report_.command) + "</pre>\n";
        if (report_.is_emulated) {
            markup +=
                "<p class=\"notice\">These times are emulated on a CPU. "
                "They say nothing about a GPU's speed.</p>\n";
        }
        return markup + fmt::format(R"(<dl>
<div><dt>Total time, weighted by count{0}</dt><dd>{1}</dd></div>
<div><dt>Overall TFlop/s{0}</dt><dd>{2}</dd></div>
<div><dt>Problems timed</dt><dd>{3} of {4}</dd></div>
<div><dt>Solutions wrong or failed</dt><dd class="{5}">{6}</dd></div>
</dl>
)",
                                    emulated(), duration_markup(total_milliseconds_),
                                    rounded_text(flops / total_milliseconds_ / 1e9), timed,
                                    report_.problems.size(), faults > 0 ? "wrong" : "", faults);
    }

    std::string errors() const {
        if (report_.errors.empty()) return "";
        std::string lines;
        for (const std::string& error : report_.errors) lines += markup_text(error) + '\n';
        // A long list starts closed, or it would push the results off the screen.
        return fmt::format(
            "<details{}><summary class=\"wrong\">Input that was not understood: {}</summary>"
            "<pre>{}</pre></details>\n",
            report_.errors.size() <= 10 ? " open" : "", report_.errors.size(), lines);
    }

    std::string roofline() const {
        const std::string figure = roofline_figure(report_);
        return figure.empty() ? "" : "<h2>Roofline</h2>\n" + figure;
    }

    std::string problems() const {
        if (report_.problems.empty()) return "<p>No problems were run.</p>\n";
        // Those with no time need attention most, so they lead.
        std::vector<double> keys;
        keys.reserve(report_.problems.size());
        for (const ProblemReport& problem : report_.problems) {
            const double time = total_milliseconds(problem);
            keys.push_back(is_known(time) ? -time : std::numeric_limits<double>::lowest());
        }
        std::string rows;
        for (const std::size_t index : order_by(keys)) rows += problem_rows(index);
        return fmt::format(R"(<h2>Problems, by share of the time</h2>
<div class="scroll"><table class="problems"><thead><tr><th>#</th><th class="text">Problem</th>
<th>Count</th>{}<th>Share</th><th class="text">Outcome</th><th class="text">Choice</th></tr></thead>
{}</table></div>
)",
                           figure_headings(), rows);
    }

    std::string problem_rows(std::size_t index) const {
        const ProblemReport& problem = report_.problems[index];
        const Measurement* const best = best_of(problem);
        const double percent = total_milliseconds(problem) / total_milliseconds_ * 100;
        const std::string share =
            is_known(percent)
                ? fmt::format(R"(<td class="share" style="--share:{0:.1f}%">{0:.1f}%</td>)",
                              percent)
                : "<td>–</td>";
        const std::string choice =
            best != nullptr
                ? outcome_cell(*best) + "<td class=\"text\">" + name_of(problem.origin) + "</td>"
                : R"(<td class="text failed" colspan="2">no solution</td>)";
        return fmt::format(
            R"(<tbody id="problem-{0}"><tr><td><small>{0}</small></td>)"
            R"(<td class="text"><code>{1}</code></td><td>{2}</td>{3}{4}{5}</tr>)"
            "\n<tr><td></td><td class=\"text\" colspan=\"8\">{6}</td></tr></tbody>\n",
            index + 1, markup_text(problem.problem), problem.count,
            figure_cells(best_figures_of(problem)), share, choice, solutions(problem));
    }

    std::string solutions(const ProblemReport& problem) const {
        const Measurement* const best = best_of(problem);
        const std::size_t count = problem.measurements.size();
        std::string heading = fmt::format("{} solution{}", count, count == 1 ? "" : "s");
        if (const std::size_t faults = problem.fault_count(); faults > 0) {
            heading += fmt::format(R"( · <span class="wrong">{} wrong or failed</span>)", faults);
        }
        if (best != nullptr) heading += " · best: " + markup_text(best->solution);
        if (!problem.source.empty()) heading += " · from " + markup_text(problem.source);

        // The best leads, and those with no time come last.
        std::vector<double> keys;
        for (const Measurement& measurement : problem.measurements) {
            const double time = &measurement == best ? 0 : measurement.milliseconds;
            keys.push_back(
                &measurement == best || is_known(time) ? time : std::numeric_limits<double>::max());
        }
        std::string rows;
        for (const std::size_t index : order_by(keys)) {
            rows += solution_row(problem, problem.measurements[index]);
        }
        const bool has_code = best != nullptr && !problem.instantiation.empty();
        return fmt::format(
            R"(<details{}><summary>{}</summary>{}<table><tr><th class="text">Solution</th>{})"
            R"(<th>Workspace bytes</th><th class="text">Outcome</th>)"
            "</tr>\n{}</table></details>",
            report_.problems.size() == 1 ? " open" : "", heading,
            has_code ? "<pre>" + markup_text(problem.instantiation) + "</pre>" : "",
            figure_headings(), rows);
    }

    static std::string solution_row(const ProblemReport& problem, const Measurement& measurement) {
        return fmt::format(
            R"(<tr{}><td class="text"><code>{}</code><small>{}</small></td>{}<td>{}</td>{}</tr>)"
            "\n",
            &measurement == best_of(problem) ? " class=\"best\"" : "",
            markup_text(measurement.solution), markup_text(measurement.reason),
            figure_cells(figures_of(problem, measurement)), measurement.workspace_bytes,
            outcome_cell(measurement));
    }

    const Report& report_;
    double total_milliseconds_;
};

}  // namespace

void write_html(const Report& report, const std::filesystem::path& path) {
    write_output_file(path, Page(report).markup());
}

}  // namespace wavetile::profiler
