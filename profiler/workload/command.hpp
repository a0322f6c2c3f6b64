// Reads a command line that was written for ckProfiler, MIOpenDriver or a BLAS benchmark.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workload/request.hpp"

namespace wavetile::profiler {

/// The operations and programs that `usage_of` explains.
std::vector<std::string> command_names();

/// The program that a word ends with, in lower case: `ckprofiler`, `miopendriver`, `rocblas-bench`,
/// `hipblaslt-bench` or `wavetile-profiler`. Empty for any other word.
std::string_view program_named(std::string_view word);

/// Whether a command can begin with this word: one of `command_names`, `ckProfiler` or
/// `MIOpenDriver`. A program may have a directory and `.exe`.
bool is_command(std::string_view word);

/// A line of MIOpen's log does not always mean what it would mean to MIOpenDriver.
enum class CommandAuthor { user, miopen_log };

/// Gives one request for each direction that the command asks for, or throws a `Failure` that names
/// the argument and the cause.
std::vector<Request> parse_command(std::span<const std::string> words,
                                   CommandAuthor author = CommandAuthor::user);

/// Several lines, each ending in a newline. Throws a `Failure` unless `is_command(command)`.
std::string usage_of(std::string_view command);

}  // namespace wavetile::profiler
