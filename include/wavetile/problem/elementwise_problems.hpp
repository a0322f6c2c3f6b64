// Work in which each output element follows from the input elements at the same place.
#pragma once

#include <vector>

#include "wavetile/problem/tensor_shape.hpp"

namespace wavetile {

/// The outputs all have the same lengths. The inputs are broadcast to them as in NumPy.
struct ElementwiseProblem {
    std::vector<TensorShape> inputs;
    std::vector<TensorShape> outputs;
};

/// The input is broadcast to the output. To permute, give `input.permuted(...)`.
struct CopyProblem {
    TensorShape input;
    TensorShape output;
};

struct DropoutProblem {
    /// Of the input and of the output.
    TensorShape shape;
    /// Of dropping an element. The others are divided by one less this.
    double probability = 0.5;
    /// The mask follows from these two and an element's row-major index, whatever the layout.
    UnsignedLong seed = 0;
    UnsignedLong step = 0;
};

namespace detail {

/// Both shapes are valid.
WAVETILE_NOINLINE inline Status check_broadcast(const TensorShape& shape, const char* name,
                                                const TensorShape& output) {
    if (shape.rank > output.rank) {
        return Status::invalid("{} has {} axes, but the output has only {}", name, shape.rank,
                               output.rank);
    }
    for (int axis = 0; axis < shape.rank; ++axis) {
        const Long wanted = output.lengths[axis + output.rank - shape.rank];
        if (shape.lengths[axis] == wanted || shape.lengths[axis] == 1) continue;
        return Status::invalid("{} has length {} on axis {}, but the output has {} there", name,
                               shape.lengths[axis], axis, wanted);
    }
    return {};
}

/// For messages, whose text must outlive them.
inline const char* numbered_name(bool is_output, std::size_t index) {
    static constexpr Array<Array<const char*, 2>, 12> names{{{"inputs[0]", "outputs[0]"},
                                                             {"inputs[1]", "outputs[1]"},
                                                             {"inputs[2]", "outputs[2]"},
                                                             {"inputs[3]", "outputs[3]"},
                                                             {"inputs[4]", "outputs[4]"},
                                                             {"inputs[5]", "outputs[5]"},
                                                             {"inputs[6]", "outputs[6]"},
                                                             {"inputs[7]", "outputs[7]"},
                                                             {"inputs[8]", "outputs[8]"},
                                                             {"inputs[9]", "outputs[9]"},
                                                             {"inputs[10]", "outputs[10]"},
                                                             {"inputs[11]", "outputs[11]"}}};
    if (index >= static_cast<std::size_t>(names.size())) return "a later tensor";
    return names[static_cast<int>(index)][is_output ? 1 : 0];
}

}  // namespace detail

WAVETILE_NOINLINE inline Status validate(const ElementwiseProblem& problem) {
    if (problem.outputs.empty()) return Status::invalid("outputs is empty");
    const TensorShape& first = problem.outputs.front();
    for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
        const TensorShape& output = problem.outputs[i];
        const char* const name = detail::numbered_name(true, i);
        WAVETILE_TRY(detail::validate_output(output, name));
        bool is_alike = output.rank == first.rank;
        for (int axis = 0; axis < output.rank; ++axis) {
            is_alike &= output.lengths[axis] == first.lengths[axis];
        }
        if (!is_alike) return Status::invalid("{} must have the lengths of outputs[0]", name);
    }
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        const char* const name = detail::numbered_name(false, i);
        WAVETILE_TRY(validate(problem.inputs[i], name));
        WAVETILE_TRY(detail::check_broadcast(problem.inputs[i], name, first));
    }
    return {};
}

inline Status validate(const CopyProblem& problem) {
    WAVETILE_TRY(validate(problem.input, "input"));
    WAVETILE_TRY(detail::validate_output(problem.output, "output"));
    return detail::check_broadcast(problem.input, "input", problem.output);
}

inline Status validate(const DropoutProblem& problem) {
    WAVETILE_TRY(detail::validate_output(problem.shape, "shape"));
    if (problem.probability >= 0 && problem.probability <= 1) return {};
    return Status::invalid("probability must be from 0 to 1");
}

}  // namespace wavetile
