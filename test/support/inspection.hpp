// The emulator's checks, compiled once for all tests.
#pragma once

#include "wavetile/runtime/inspection.hpp"

namespace wavetile::test {

/// As `Inspection::start`. So on a GPU, or under `--check`, it starts nothing.
Result<Inspection> start_inspection(const InspectionOptions& options = {});

}  // namespace wavetile::test
