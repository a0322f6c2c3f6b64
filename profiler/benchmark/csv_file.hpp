// A CSV file that grows a row at a time, so that a run which is killed keeps what it had measured.
#pragma once

#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "host/failure.hpp"

namespace wavetile::profiler {

/// Its members throw `Failure`.
class CsvFile {
public:
    /// It replaces the file at once. With an empty path it writes nothing.
    CsvFile(std::string path, const char* header) : path_(std::move(path)) {
        if (!path_.empty()) file_.open(path_);
        write_line(header);
    }

    void add(const std::vector<std::string>& cells) {
        std::string line;
        for (const std::string& cell : cells) {
            line.append(&cell == &cells.front() ? "" : ",").append(escaped(cell));
        }
        write_line(line);
    }

private:
    static std::string escaped(const std::string& text) {
        if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
        std::string cell = "\"";
        for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
        return cell + '"';
    }

    void write_line(const std::string& line) {
        if (path_.empty()) return;
        if (!(file_ << line << '\n' << std::flush)) throw Failure(path_ + " cannot be written");
    }

    std::string path_;
    std::ofstream file_;
};

}  // namespace wavetile::profiler
