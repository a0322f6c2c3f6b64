// Elements on the host whose type is a value.
#pragma once

#include "wavetile/graph/enums.hpp"

namespace wavetile::graph {

/// 0 for a type that no kernel takes.
int element_bytes(DataType type);

/// Of an element on the host. A type that no kernel takes is not written, and but for `INT64` reads
/// as NaN.
double load_element(DataType type, const void* element);
/// Rounds to nearest. Integers and 8-bit floats saturate.
void store_element(DataType type, void* element, double value);

}  // namespace wavetile::graph
