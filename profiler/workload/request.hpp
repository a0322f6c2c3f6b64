// A workload, with how its command line asked for it to be run and reported.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workload/workload.hpp"

namespace wavetile::profiler {

/// Both ends are included.
struct ValueRange {
    double low = 0;
    double high = 0;

    bool operator==(const ValueRange&) const = default;
};

/// Uniformly random values for the two tensors that are read.
struct Initialization {
    bool whole_numbers = false;
    ValueRange first;
    ValueRange second;

    bool operator==(const Initialization&) const = default;
};

enum class InstanceChoice {
    sweep,    ///< Every instance.
    planned,  ///< The one that `plan` picks, with no search.
    by_index,
    by_name,
};

/// Whatever the line leaves out has the default of the program that it was written for.
struct RunSettings {
    bool verify = true;
    /// Empty leaves the values to the profiler.
    std::optional<Initialization> initialization;
    bool print_tensors = false;
    bool time = true;
    Long warm_up = 1;
    Long iterations = 10;
    /// Cycle through copies of the tensors that fill this much memory, to defeat the caches.
    Long rotating_mebibytes = 0;
    /// The split-K factors to try. Empty leaves the factor to the library.
    std::vector<Long> split_k;
    /// In bytes.
    std::optional<Long> workspace_limit;

    InstanceChoice choice = InstanceChoice::sweep;
    /// The number as it was written.
    Long instance_index = 0;
    std::string instance_name;
};

/// `table` is a row of sizes or of TunableOp's, which has no output format of its own.
enum class Program { table, ck_profiler, miopen_driver, rocblas_bench, hipblaslt_bench };

struct OutputColumn {
    std::string name;
    std::string value;
};

/// The program that a request was written for, whose output is imitated.
struct Dialect {
    Program program = Program::table;
    /// ckProfiler's operation, MIOpenDriver's base or the BLAS function.
    std::string operation;
    /// The direction that MIOpenDriver's output names. For a transposed convolution it is not the
    /// workload's.
    ConvDirection direction = ConvDirection::forward;
    /// The problem in the line's own terms: the columns of MIOpenDriver's `stats:` lines before
    /// `flopCnt`, or of a BLAS program's CSV lines before its Gflops. ckProfiler's lines need only
    /// the workload.
    std::vector<OutputColumn> columns;
};

struct Request {
    Workload workload;
    RunSettings settings;
    Dialect dialect;
};

}  // namespace wavetile::profiler
