// The cells of a table's row, with whichever separator it was saved.
#include "workload/cells.hpp"

#include "workload/text.hpp"

namespace wavetile::profiler {
namespace {

int count_unquoted(std::string_view line, char separator) {
    int count = 0;
    bool is_quoted = false;
    for (const char letter : line) {
        if (letter == '"') is_quoted = !is_quoted;
        if (letter == separator && !is_quoted) ++count;
    }
    return count;
}

char separator_of(std::string_view line, char preferred) {
    if (preferred != '\0' && count_unquoted(line, preferred) > 0) return preferred;
    char best = ' ';
    int most = 0;
    // Commas lose a tie, because they also appear inside numbers.
    for (const char separator : {'\t', ';', '|', ','}) {
        if (const int count = count_unquoted(line, separator); count > most) {
            best = separator;
            most = count;
        }
    }
    return best;
}

/// Also undoes the ways in which spreadsheets mark a number as text: `="12"` and `'12`.
std::string bare_cell(std::string_view cell) {
    cell = trimmed(cell);
    if (cell.starts_with("=\"")) cell.remove_prefix(1);
    while (cell.starts_with('"') || cell.starts_with('\'')) cell.remove_prefix(1);
    while (cell.ends_with('"') || cell.ends_with('\'')) cell.remove_suffix(1);
    return std::string(trimmed(cell));
}

}  // namespace

Row split_row(std::string_view line, char preferred) {
    Row row{.separator = separator_of(line, preferred)};
    bool is_quoted = false;
    for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
        if (end < line.size() && line[end] == '"') is_quoted = !is_quoted;
        if (end < line.size() && (is_quoted || line[end] != row.separator)) continue;
        // Spaces line columns up, so a run of them is one separator.
        if (row.separator != ' ' || end > start) {
            row.cells.push_back(bare_cell(line.substr(start, end - start)));
        }
        start = end + 1;
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();

    // A spreadsheet that did not know the separator has put the whole row in one quoted cell.
    if (row.cells.size() == 1 && separator_of(row.cells[0], '\0') != ' ' &&
        row.cells[0].find('"') == std::string::npos) {
        return split_row(row.cells[0], preferred);
    }
    return row;
}

}  // namespace wavetile::profiler
