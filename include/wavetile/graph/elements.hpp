// Reading and writing elements on the host, for a `DataType` that is known only at run time.
#pragma once

#include "wavetile/graph/enums.hpp"

namespace wavetile::graph {

/// 0 for a type that no kernel takes.
int element_bytes(DataType type);

/// NaN for a type that no kernel takes, other than `INT64`.
double load_element(DataType type, const void* element);
/// Rounds to nearest. Integers and 8-bit floats saturate. For a type that no kernel takes, it
/// writes nothing.
void store_element(DataType type, void* element, double value);

}  // namespace wavetile::graph
