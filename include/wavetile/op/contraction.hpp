// What every operation is to the planner: one or more GEMMs over views of three tensors.
#pragma once

#include "wavetile/op/epilogue_input.hpp"
#include "wavetile/tensor/affine_matrix.hpp"

namespace wavetile::detail {

/// Dimensions are (image, channel, depth, height, width). A batch of output matrices is (batch,
/// column, 1, 1, row).
struct StridedTensor {
    static constexpr int rank = 5;
    const void* data;
    Array<Long, rank> lengths;
    Array<Long, rank> strides;
    /// The dimension that TMA needs contiguous to read this operand by rows, and by columns.
    Array<int, 2> contiguous_dimensions{1, 1};

    constexpr bool is_empty() const {
        return lengths[0] == 0 || lengths[1] == 0 || lengths[2] == 0 || lengths[3] == 0 ||
               lengths[4] == 0;
    }
};

/// An operation's tensors, in its own order. The kernel's A is the first unless the call swaps
/// them.
enum Role { first_operand, second_operand, result };
using StridedTensors = Array<StridedTensor, 3>;

class Contraction {
public:
    virtual Long gemm_count() const { return 1; }
    /// False if the views do not follow from the tensors' strides.
    virtual bool can_repack() const { return true; }

    /// An operand as (batch, row, depth), or the result as (batch, first's row, second's row).
    /// Repacking changes strides, so they come from `tensors`.
    virtual AffineMatrix view(Role role, Long gemm, const StridedTensors& tensors) const = 0;

    /// The result's view, but with one coordinate of `Where` in place of the offset.
    WAVETILE_NOINLINE virtual AffineMatrix coordinate(Side which, Long gemm,
                                                      StridedTensors tensors) const {
        StridedTensor& output = tensors[result];
        const Long width = output.lengths[4];
        output.strides = {which == batch_side, which == column_side};
        if (which == row_side) output.strides = {0, 0, output.lengths[3] * width, width, 1};
        return view(result, gemm, tensors);
    }

protected:
    ~Contraction() = default;
};

/// One call of an operation, with no type left in it.
struct Call {
    const Contraction* contraction;
    StridedTensors tensors;
    /// For messages.
    Array<const char*, 3> names;
    bool is_swapped;
    Array<InputSource, max_epilogue_inputs> inputs{};
    int input_count = 0;
    bool wants_where = false;
    /// False if the kernel finds the output's offsets from a descriptor of the user's.
    bool output_folds = true;
    /// For a direct kernel: the views are neither simplified nor cut.
    bool keeps_axes = false;
    /// Set while `tensors` has the result in the workspace. Inputs are laid out like this one.
    const StridedTensor* callers_result = nullptr;
    /// The kernel's `Extras`, but for the companions. Null while planning.
    const void* extras = nullptr;
    int extras_bytes = 0;
    /// The epilogue's own values, which are all in the extras that one plan's runs can differ in.
    const void* state = nullptr;
    int state_bytes = 0;

    int companion_count() const { return input_count + (wants_where ? where_coordinates : 0); }
    Role a_role() const { return is_swapped ? second_operand : first_operand; }
    Role b_role() const { return is_swapped ? first_operand : second_operand; }
};

}  // namespace wavetile::detail
