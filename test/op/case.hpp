// An operation bound to a problem, with no type left, so that the tests that run it need no GPU
// compiler.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/op/plan_types.hpp"
#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/reference.hpp"

namespace wavetile::test {

/// In the order in which the operation takes them.
struct Pointers {
    const void* first;
    const void* second;
    void* output;
};

using Runner = std::function<Status(const Pointers&, Workspace, Stream)>;

struct CasePlan {
    std::size_t workspace_bytes;
    std::string instance;
    std::vector<LaunchSummary> launches;
    Runner run;
};

struct Case {
    std::string description;
    const reference::ElementType* input_type;
    const reference::ElementType* output_type;
    /// A function, since an invalid problem has no definition.
    std::function<reference::Operation()> definition;
    std::function<Result<CasePlan>(const PlanOptions&)> plan;
    /// With no plan. It ignores the workspace.
    Runner run;
    reference::HostEpilogue epilogue{};
};

/// One of the operations that the suite compiles.
struct Compiled {
    std::string name;
    std::function<std::vector<std::string>()> instances;
};

/// Problems are written in three dimensions, with leading axes of length 1 for a lower rank.
struct CompiledConv : Compiled {
    ConvDirection direction;
    ChannelOrder order;
    int rank;
    std::function<Case(const ConvProblem<3>&)> bind;
};

struct CompiledGemm : Compiled {
    GemmOrders orders;
    std::function<Case(const GemmProblem&)> bind;
};

/// The files in `kernels/` fill these before `main`.
std::vector<CompiledConv>& compiled_convolutions();
std::vector<CompiledGemm>& compiled_gemms();

/// By name, such as "forward f16 nhwc 2d" or "gemm f16 rcr". They throw if there is none.
const CompiledConv& convolution(std::string_view name);
const CompiledGemm& gemm(std::string_view name);

std::string describe(const ConvProblem<3>& problem);
std::string describe(const GemmProblem& problem);

/// The last `rank` axes.
template <int rank>
ConvProblem<rank> narrowed(const ConvProblem<3>& wide) {
    ConvProblem<rank> problem{.batch = wide.batch,
                              .in_channels = wide.in_channels,
                              .out_channels = wide.out_channels,
                              .groups = wide.groups,
                              .flip_filter = wide.flip_filter};
    for (int axis = 0; axis < rank; ++axis) {
        const int from = 3 - rank + axis;
        problem.input[axis] = wide.input[from];
        problem.filter[axis] = wide.filter[from];
        problem.stride[axis] = wide.stride[from];
        problem.dilation[axis] = wide.dilation[from];
        problem.pad_before[axis] = wide.pad_before[from];
        problem.pad_after[axis] = wide.pad_after[from];
    }
    for (int i = 0; i < rank + 2; ++i) {
        const int from = i < 2 ? i : i + 3 - rank;
        problem.input_strides[i] = wide.input_strides[from];
        problem.filter_strides[i] = wide.filter_strides[from];
        problem.output_strides[i] = wide.output_strides[from];
    }
    return problem;
}

/// `complete(first, second, output)` gives the `Tensors`, with any epilogue and its inputs.
template <class Operation, Number InputType, class Problem, class Complete>
Case make_case(const std::string& description, const Problem& problem,
               const std::function<reference::Operation()>& definition, Complete complete) {
    const auto tensors = [complete](const Pointers& pointers) {
        return complete(static_cast<const typename Operation::Input*>(pointers.first),
                        static_cast<const typename Operation::Input*>(pointers.second),
                        static_cast<typename Operation::Output*>(pointers.output));
    };
    return {.description = description,
            .input_type = &reference::element_type<InputType>,
            .output_type = &reference::element_type<typename Operation::Output>,
            .definition = definition,
            .plan = [problem, tensors](const PlanOptions& options) -> Result<CasePlan> {
                const auto plan = Operation::plan(problem, options);
                if (!plan) return plan.status();
                return CasePlan{plan->workspace_bytes(), plan->instance(), plan->launches(),
                                [plan = *plan, tensors](const Pointers& pointers,
                                                        Workspace workspace, Stream stream) {
                                    return plan.run(tensors(pointers), workspace, stream);
                                }};
            },
            .run =
                [problem, tensors](const Pointers& pointers, Workspace, Stream stream) {
                    return Operation::run(problem, tensors(pointers), stream);
                }};
}

template <class Operation, Number InputType, class Problem>
Case make_case(const std::string& description, const Problem& problem,
               const std::function<reference::Operation()>& definition) {
    return make_case<Operation, InputType>(
        description, problem, definition, [](auto first, auto second, auto output) {
            return typename Operation::Tensors{first, second, output};
        });
}

}  // namespace wavetile::test
