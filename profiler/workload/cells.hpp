// The cells of a table's row, with whichever separator it was saved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavetile::profiler {

struct Row {
    /// Unquoted and trimmed, with no empty ones at the end.
    std::vector<std::string> cells;
    /// A comma, semicolon, tab or bar, or a space if the line has none of those.
    char separator = ',';
};

/// Splits at `preferred` if the line has it, and otherwise at its commonest separator.
Row split_row(std::string_view line, char preferred = '\0');

}  // namespace wavetile::profiler
