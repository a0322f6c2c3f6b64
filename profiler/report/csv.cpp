// The report as a table, with a row for each solution of each problem.
#include <array>
#include <charconv>
#include <cmath>
#include <map>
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

const char* flag_cell(bool flag) { return flag ? "true" : "false"; }

constexpr const char* csv_columns[] = {"device",
                                       "emulated",
                                       "problem",
                                       "source",
                                       "count",
                                       "type",
                                       "flops",
                                       "bytes",
                                       "solution",
                                       "outcome",
                                       "best",
                                       "origin",
                                       "milliseconds",
                                       "teraflops_per_second",
                                       "gigabytes_per_second",
                                       "workspace_bytes",
                                       "reason",
                                       "instantiation"};

/// Cells by their column. A column that a row lacks stays empty.
using CsvRow = std::map<std::string_view, std::string>;

std::string csv_line(CsvRow row) {
    std::string line;
    for (const char* column : csv_columns) line += row[column] + ',';
    line.back() = '\n';
    return line;
}

CsvRow with_problem(CsvRow row, const ProblemReport& problem) {
    row["problem"] = text_cell(problem.problem);
    row["source"] = text_cell(problem.source);
    row["count"] = std::to_string(problem.count);
    row["type"] = text_cell(problem.type);
    row["flops"] = number_cell(problem.flops);
    row["bytes"] = number_cell(problem.bytes);
    return row;
}

CsvRow with_solution(CsvRow row, const ProblemReport& problem, const Measurement& solution) {
    const bool is_best = &solution == best_of(problem);
    const Figures figures = figures_of(problem, solution);
    row["solution"] = text_cell(solution.solution);
    row["outcome"] = name_of(solution.outcome);
    row["best"] = flag_cell(is_best);
    row["milliseconds"] = number_cell(figures.milliseconds);
    row["teraflops_per_second"] = number_cell(figures.teraflops_per_second);
    row["gigabytes_per_second"] = number_cell(figures.gigabytes_per_second);
    row["workspace_bytes"] = std::to_string(solution.workspace_bytes);
    row["reason"] = text_cell(solution.reason);
    if (is_best) {
        row["origin"] = name_of(problem.origin);
        row["instantiation"] = text_cell(problem.instantiation);
    }
    return row;
}

}  // namespace

void write_csv(const Report& report, const std::filesystem::path& path) {
    CsvRow headings;
    for (const char* column : csv_columns) headings[column] = column;
    std::string table = csv_line(headings);

    const CsvRow device{{"device", text_cell(report.device)},
                        {"emulated", flag_cell(report.is_emulated)}};
    for (const ProblemReport& problem : report.problems) {
        const CsvRow row = with_problem(device, problem);
        for (const Measurement& measurement : problem.measurements) {
            table += csv_line(with_solution(row, problem, measurement));
        }
        if (problem.measurements.empty()) table += csv_line(row);
    }
    for (const std::string& error : report.errors) {
        CsvRow row = device;
        row["outcome"] = "bad_input";
        row["reason"] = text_cell(error);
        table += csv_line(row);
    }
    write_output_file(path, table);
}

}  // namespace wavetile::profiler
