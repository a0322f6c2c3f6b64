// The profiler's commands. Each gives the exit status, or throws a `Failure`.
#pragma once

#include "tool/options.hpp"

namespace wavetile::profiler {

/// Another program's command line.
int sweep_command(const Options& options);
/// `run` and `tune`.
int files_command(const Options& options);
int merge_command(const Options& options);

}  // namespace wavetile::profiler
