// A graph as the planner sees it: operations that each suit a kernel, with any conversions spelled
// out.
#pragma once

#include <string>
#include <vector>

#include "wavetile/core/reduction.hpp"
#include "wavetile/graph/node.hpp"
#include "wavetile/problem/tensor_shape.hpp"

namespace wavetile::graph::detail {

enum class Storage {
    caller,      ///< On the device, and in the variant pack.
    workspace,   ///< In the workspace, or only in registers if fusion allows.
    constant,    ///< Passed by value, from the graph.
    host,        ///< Passed by value, from a pointer in the variant pack.
    coordinate,  ///< In no memory: each element is its own offset.
};

/// A place in `Program::values`.
using ValueId = int;
inline constexpr ValueId no_value = -1;

/// One of the graph's tensors, or a temporary that the planner has added.
struct Value {
    std::string name{};
    DataType type = DataType::FLOAT;
    TensorShape shape{};
    Storage storage = Storage::workspace;
    std::int64_t uid = 0;
    double constant = 0;
    int alignment = 16;

    bool is_scalar() const { return storage == Storage::constant || storage == Storage::host; }
};

/// The comments give the inputs and the outputs. Those in brackets may be `no_value`.
enum class OperationKind {
    formula,              ///< Up to six; one, to which they are broadcast
    repeat,               ///< One; one. It copies `Operation::views`.
    convolution,          ///< The two that `OnlineTensors` has; one
    matmul,               ///< a, b; c
    reduce,               ///< x; y
    moments,              ///< x; mean, unbiased variance
    batch_norm_backward,  ///< x, dy, scale, mean, inverse deviation; dx, dscale, dbias
    layer_norm,           ///< x, scale, [bias], epsilon; y, [mean], [inverse deviation]
    layer_norm_backward,  ///< x, dy, scale, [mean], inverse deviation; dx, dscale, [dbias]
    resample,             ///< x; y, [index]
    resample_backward,    ///< dy, [index]; dx
};

struct Operation {
    OperationKind kind = OperationKind::formula;
    std::vector<ValueId> inputs{};
    std::vector<ValueId> outputs{};
    /// A C++ expression in the inputs, which are named `a` to `f`. Their type is `Real`: `double`
    /// if `is_double`, and else `float`.
    std::string formula{};
    bool is_double = false;
    Reduction reduction = Reduction::sum;
    /// For `repeat`: how it reads its input, and how it writes its output.
    Array<TensorShape, 2> views{};
    /// The node whose work it does.
    const Node* node = nullptr;

    bool is_product() const {
        return kind == OperationKind::convolution || kind == OperationKind::matmul;
    }
};

/// It points to the graph's nodes, so the graph must outlive it.
struct Program {
    std::vector<Value> values;
    /// Each comes after those whose results it reads, and leads to some output of the graph.
    std::vector<Operation> operations;
};

/// The graph is valid, and has its uids.
Program program_of(const Description& graph);

/// Whether `shape`, broadcast, has the lengths of `other` and puts each element where that does.
inline bool lies_like(const TensorShape& shape, const TensorShape& other) {
    for (int axis = 0; axis < other.rank; ++axis) {
        if (shape.broadcast_stride(axis, other.rank) != other.broadcast_stride(axis, other.rank)) {
            return false;
        }
    }
    return shape.size() == other.size();
}

}  // namespace wavetile::graph::detail
