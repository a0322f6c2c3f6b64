// The named sets of problems, and a user's own file.
#pragma once

#include <string>
#include <vector>

#include "benchmark/options.hpp"
#include "benchmark/problem.hpp"

namespace wavetile::profiler {

std::vector<std::string> set_names();

/// Those of `--set`, in order, and then those of `--file`. Throws a `Failure` if a set is unknown
/// or a file cannot be read; a bad line costs only a warning.
std::vector<Problem> chosen_problems(const BenchmarkOptions& options);

}  // namespace wavetile::profiler
