// DeepBench-style tables: a header that names sizes, then one problem a row.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workload/cells.hpp"
#include "workload/text.hpp"
#include "workload/workload_file.hpp"

namespace wavetile::profiler {

class SizeTable {
public:
    /// Empty unless the row is a header: one with m, n and k, or with w, h, c, n and k.
    static std::optional<SizeTable> from_header(const Row& header);

    /// What is wrong with the header, if anything. Its rows would then be misread.
    const std::string& fault() const { return fault_; }
    char separator() const { return separator_; }

    /// One for each direction, and none if the row is a caption. Throws a `Failure` if it is bad.
    std::vector<Workload> workloads(const Row& row, const TableDefaults& defaults) const;

private:
    std::string cell(const Row& row, const std::string& column) const;
    /// `absent` stands in for a column that the table lacks.
    Argument number(const Row& row, const std::string& column, Long absent = 0) const;
    Workload gemm(const Row& row, const ElementTypes& types) const;
    std::vector<Workload> convolutions(const Row& row, const TableDefaults& defaults) const;

    std::map<std::string, std::size_t> positions_;
    std::size_t width_ = 0;
    char separator_ = ',';
    std::string fault_;
};

}  // namespace wavetile::profiler
