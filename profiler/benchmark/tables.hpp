// The CSV files of a run.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "benchmark/outcome.hpp"

namespace wavetile::profiler {

/// Each problem is flushed, so that a run which is killed keeps what it had measured.
class ResultTables {
public:
    explicit ResultTables(const BenchmarkOptions& options);

    void add(const Problem& problem, const Outcome& outcome);

private:
    /// With an empty path it writes nothing.
    class Table {
    public:
        Table(std::string path, const char* header);
        void add(const std::vector<std::string>& cells);
        void flush();

    private:
        std::string path_;
        std::ofstream file_;
    };

    Table outcomes_;
    Table trials_;
};

}  // namespace wavetile::profiler
