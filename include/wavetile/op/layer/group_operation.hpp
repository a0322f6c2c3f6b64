// The public members of the operations on groups, which may all use a workspace.
#pragma once

#include <cstddef>

#include "wavetile/op/workspace.hpp"
#include "wavetile/problem/group_problems.hpp"

namespace wavetile::detail {

/// One call of an operation, or the question of how much workspace one would use.
struct LayerCall {
    Workspace workspace{};
    Stream stream = nullptr;
    /// If it is not null, nothing is launched, and this is raised to what a launch would need.
    std::size_t* needed_bytes = nullptr;
};

/// `Operation` has `static Status issue(problem, tensors, LayerCall)`.
template <class Operation, class Problem, class TensorSet>
struct GroupOperation {
    using Tensors = TensorSet;

    /// For the current device. It lets several blocks share a group, and is 0 where that is of no
    /// use.
    static Result<std::size_t> workspace_bytes(const Problem& problem) {
        WAVETILE_TRY(validate(problem));
        std::size_t bytes = 0;
        LayerCall question;
        question.needed_bytes = &bytes;
        WAVETILE_TRY(Operation::issue(problem, Tensors{}, question));
        return bytes;
    }

    static Status run(const Problem& problem, const Tensors& tensors, const Workspace& workspace,
                      Stream stream = nullptr) {
        WAVETILE_TRY(validate(problem));
        return Operation::issue(problem, tensors, {.workspace = workspace, .stream = stream});
    }

    /// With no workspace, a few long groups leave most of the device idle.
    static Status run(const Problem& problem, const Tensors& tensors, Stream stream = nullptr) {
        return run(problem, tensors, Workspace{}, stream);
    }

private:
    friend Operation;
    GroupOperation() = default;
};

}  // namespace wavetile::detail
