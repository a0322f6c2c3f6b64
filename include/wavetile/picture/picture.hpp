// A grid of numbered cells, which can be printed or drawn.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "wavetile/core/math.hpp"

namespace wavetile {

class Picture {
public:
    struct Cell {
        Long number;
        /// Cells of one group have one colour.
        Long group;
    };

    /// Cells start empty.
    Picture(std::string title, int rows, int columns)
        : title_(std::move(title)),
          rows_(rows),
          columns_(columns),
          cells_(static_cast<std::size_t>(rows) * columns) {}

    int rows() const { return rows_; }
    int columns() const { return columns_; }
    std::optional<Cell>& at(int row, int column) { return cells_[index_of(row, column)]; }
    const std::optional<Cell>& at(int row, int column) const {
        return cells_[index_of(row, column)];
    }

    /// The title, then a line for each row. An empty cell is a dot.
    std::string text() const {
        const std::size_t width = widest_label();
        std::string lines = title_ + '\n';
        for (int row = 0; row < rows_; ++row) {
            for (int column = 0; column < columns_; ++column) {
                const std::string label = label_of(at(row, column));
                lines += std::string(width - label.size() + (column > 0 ? 1 : 0), ' ') + label;
            }
            lines += '\n';
        }
        return lines;
    }

    /// A whole SVG document.
    std::string svg() const {
        const int cell_width = glyph_width * static_cast<int>(widest_label()) + 8;
        const int width =
            max(columns_ * cell_width, glyph_width * static_cast<int>(title_.size()) + 8);
        const int height = (rows_ + 1) * cell_height + 4;
        std::string document = "<svg xmlns='http://www.w3.org/2000/svg'" +
                               attribute("width", width) + attribute("height", height) +
                               " font-family='monospace' font-size='10' text-anchor='middle'>\n"
                               "<rect width='100%' height='100%' fill='white'/>\n"
                               "<text x='4' y='12' text-anchor='start'>" +
                               escaped(title_) + "</text>\n";
        for (int row = 0; row < rows_; ++row) {
            for (int column = 0; column < columns_; ++column) {
                const int x = column * cell_width, y = (row + 1) * cell_height + 4;
                document += "<rect" + attribute("x", x) + attribute("y", y) +
                            attribute("width", cell_width - 1) +
                            attribute("height", cell_height - 1) + " fill='" +
                            colour_of(at(row, column)) + "'/><text" +
                            attribute("x", x + cell_width / 2) + attribute("y", y + 11) + '>' +
                            label_of(at(row, column)) + "</text>\n";
            }
        }
        return document + "</svg>\n";
    }

    friend std::ostream& operator<<(std::ostream& out, const Picture& picture) {
        return out << picture.text();
    }

private:
    static constexpr int glyph_width = 6;
    static constexpr int cell_height = 16;

    std::size_t index_of(int row, int column) const {
        return static_cast<std::size_t>(row) * columns_ + column;
    }

    static std::string label_of(const std::optional<Cell>& cell) {
        return cell ? std::to_string(cell->number) : ".";
    }

    std::size_t widest_label() const {
        std::size_t width = 1;
        for (const auto& cell : cells_) width = max(width, label_of(cell).size());
        return width;
    }

    /// Pale, so that the label can be read. A negative group has a colour too.
    static const char* colour_of(const std::optional<Cell>& cell) {
        static constexpr const char* colours[] = {"#f6b8b8", "#b5d5f5", "#f8e29a", "#bfe6b8",
                                                  "#dcc3f0", "#f9cda0", "#aee6e0", "#d9d9d9"};
        return cell ? colours[cell->group & 7] : "white";
    }

    static std::string attribute(const char* name, int value) {
        return std::string(" ") + name + "='" + std::to_string(value) + '\'';
    }

    static std::string escaped(const std::string& text) {
        std::string markup;
        for (const char each : text) {
            // XML has no way to write most control characters.
            const bool is_control = each >= 0 && each < ' ';
            markup += each == '<'   ? "&lt;"
                      : each == '>' ? "&gt;"
                      : each == '&' ? "&amp;"
                                    : std::string(1, is_control ? ' ' : each);
        }
        return markup;
    }

    std::string title_;
    int rows_;
    int columns_;
    std::vector<std::optional<Cell>> cells_;
};

}  // namespace wavetile
