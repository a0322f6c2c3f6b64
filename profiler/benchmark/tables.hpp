// The CSV files of a run.
#pragma once

#include "benchmark/csv_file.hpp"
#include "benchmark/outcome.hpp"

namespace wavetile::profiler {

/// Those of `--csv` and `--trials`.
class ResultTables {
public:
    explicit ResultTables(const BenchmarkOptions& options);

    void add(const Problem& problem, const Outcome& outcome);

private:
    CsvFile outcomes_;
    CsvFile trials_;
};

}  // namespace wavetile::profiler
