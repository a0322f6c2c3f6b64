// A layer is any kernel other than a convolution or a matmul.
#pragma once

#include <functional>
#include <string>

#include "wavetile/graph/source/step.hpp"

namespace wavetile::graph::detail {

struct Layer {
    std::string name;
    /// The scratch memory that makes it faster. It also runs with none.
    std::size_t scratch_bytes = 0;
    std::function<Status(const Binding&, const Workspace& scratch)> run{};
};

/// Calls `make` with a zero of the type, which is FLOAT, HALF or BFLOAT16.
template <class Make>
Layer for_layer_type(DataType type, const Make& make) {
    if (type == DataType::HALF) return make(f16{});
    return type == DataType::BFLOAT16 ? make(bf16{}) : make(f32{});
}

/// The program must outlive the layer.
Layer norm_layer(const Program& program, const Operation& operation);
Layer resample_layer(const Program& program, const Operation& operation);

}  // namespace wavetile::graph::detail
