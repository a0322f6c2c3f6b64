// Reads scripts, logs and tables of problems, and merges the repeats.
#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "workload/request.hpp"

namespace wavetile::profiler {

/// What a DeepBench-style table leaves unsaid.
struct TableDefaults {
    ElementTypes types{.input = "f16", .output = "f16"};
    ChannelOrder order = ChannelOrder::channels_first;
};

struct WorkloadEntry {
    /// With the settings of the first line that asked for this workload.
    Request request;
    Long count = 0;
    /// That line, as `file:line`.
    std::string origin;
};

/// Its text is safe to print.
struct ReadError {
    std::string file;
    /// From 1, or 0 if the fault is the whole file's.
    Long line = 0;
    std::string message;

    /// `file:line: message`
    std::string text() const;
};

struct WorkloadFile {
    /// In the order first seen.
    std::vector<WorkloadEntry> entries;
    std::vector<ReadError> errors;
    /// Commands for operations that are neither convolution nor GEMM, such as a log's pooling.
    Long other_operations = 0;
};

/// These report faults in `errors` rather than throw, and read on after a bad line.
WorkloadFile read_workloads(std::istream& stream, const std::string& name,
                            const TableDefaults& defaults = {});
WorkloadFile read_workloads(std::span<const std::string> paths, const TableDefaults& defaults = {});

}  // namespace wavetile::profiler
