// The real chip's code for a kernel that the emulator has.
#pragma once

#include <string>

#include "capture/recording.hpp"
#include "wavetile/runtime/online/description.hpp"

namespace wavetile::profiler {

/// The header that defines one of the library's kernels, as an `#include` spells it.
std::string header_of(const std::string& kernel_type);

/// Throws `Failure`.
online::CompiledKernel compile_for_chip(const RecordedLaunch& launch, Target target);

}  // namespace wavetile::profiler
