// The report as a table, with a row for each solution of each problem.
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "report/figures.hpp"
#include "report/output_file.hpp"
#include "report/report.hpp"
#include "report/text.hpp"

namespace wavetile::profiler {
namespace {

/// A spreadsheet takes a cell that starts with one of `=+-@` for a formula, unless an apostrophe
/// comes first. One that splits at semicolons or tabs starts cells within our quotes too.
std::string text_cell(std::string_view bytes) {
    const auto is_among = [](char letter, std::string_view set) {
        return set.find(letter) != std::string_view::npos;
    };
    std::string cell;
    bool may_start_cell = true;
    for (const char letter : printable_text(bytes)) {
        if (may_start_cell && is_among(letter, "=+-@")) cell += '\'';
        may_start_cell = is_among(letter, ";\t\n") || (may_start_cell && is_among(letter, " \""));
        if (letter == '"') cell += '"';
        cell += letter;
    }
    return cell.find_first_of(",;\"\t\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string number_cell(double number) {
    if (!std::isfinite(number)) return "";
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

class CsvTable {
public:
    explicit CsvTable(const Report& report)
        : device_cells_(text_cell(report.device) + (report.is_emulated ? ",true" : ",false")) {}

    void add(const ProblemReport& problem) {
        for (const Measurement& measurement : problem.measurements) {
            add_row(problem_cells(problem), solution_cells(problem, measurement));
        }
        if (problem.measurements.empty()) add_row(problem_cells(problem), ",,,,,,,,,");
    }

    void add_error(const std::string& error) {
        add_row(",,,,,", ",bad_input,,,,,,," + text_cell(error) + ',');
    }

    const std::string& text() const { return text_; }

private:
    static std::string problem_cells(const ProblemReport& problem) {
        return text_cell(problem.problem) + ',' + text_cell(problem.source) + ',' +
               std::to_string(problem.count) + ',' + text_cell(problem.type) + ',' +
               number_cell(problem.flops) + ',' + number_cell(problem.bytes);
    }

    static std::string solution_cells(const ProblemReport& problem, const Measurement& solution) {
        const bool is_best = &solution == best_of(problem);
        const Figures figures = figures_of(problem, solution);
        return text_cell(solution.solution) + ',' + name_of(solution.outcome) + ',' +
               (is_best ? "true," : "false,") + (is_best ? name_of(problem.origin) : "") + ',' +
               number_cell(figures.milliseconds) + ',' + number_cell(figures.teraflops_per_second) +
               ',' + number_cell(figures.gigabytes_per_second) + ',' +
               std::to_string(solution.workspace_bytes) + ',' + text_cell(solution.reason) + ',' +
               (is_best ? text_cell(problem.instantiation) : "");
    }

    void add_row(const std::string& problem, const std::string& solution) {
        text_ += device_cells_ + ',' + problem + ',' + solution + '\n';
    }

    std::string device_cells_;
    std::string text_ =
        "device,emulated,problem,source,count,type,flops,bytes,solution,outcome,best,origin,"
        "milliseconds,teraflops_per_second,gigabytes_per_second,workspace_bytes,reason,"
        "instantiation\n";
};

}  // namespace

void write_csv(const Report& report, const std::filesystem::path& path) {
    CsvTable table(report);
    for (const ProblemReport& problem : report.problems) table.add(problem);
    for (const std::string& error : report.errors) table.add_error(error);
    write_output_file(path, table.text());
}

}  // namespace wavetile::profiler
