// The CMake target `wavetile::tune` adds this file to a program, whose plans then use stored
// results with no change to its code.
#include "wavetile/tune/advisor.hpp"  // IWYU pragma: keep
