// Each of these adds the operations of the builder's current node.
#pragma once

#include "wavetile/graph/source/program_builder.hpp"

namespace wavetile::graph::detail {

// In `product_nodes.cpp`.
void write_convolution(ProgramBuilder& program, Slot first, Slot second, Slot result);
void write_matmul(ProgramBuilder& program);

// In `norm_nodes.cpp`.
void write_batch_norm_training(ProgramBuilder& program);
void write_batch_norm_backward(ProgramBuilder& program);
/// RMS norm too. `inverse_slot` has the inverse of the deviation.
void write_layer_norm(ProgramBuilder& program, Slot inverse_slot);
void write_layer_norm_backward(ProgramBuilder& program, Slot inverse_slot);
/// The last step of a norm, from statistics that are known.
void standardise(ProgramBuilder& program, ValueId mean, ValueId inverse_deviation);

}  // namespace wavetile::graph::detail
