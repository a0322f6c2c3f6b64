#include "tool/solver.hpp"

#include <span>

#include "host/failure.hpp"

namespace wavetile::profiler {

namespace {

using AnyOperation = std::variant<OnlineOperation, OnlineGroupedGemm>;

/// The state of `blas_epilogue`.
struct BlasFactors {
    double alpha;
    double beta;
};

OnlineEpilogue blas_epilogue(const GemmWorkload& gemm) {
    if (!fused_gemm_of(gemm)) return {};
    // A float would lose bits of a sum in f64 or i32.
    const std::string scalar =
        gemm.types.input == "f64" || gemm.types.input == "i8" ? "double" : "float";
    const std::string activation = gemm.activation == Activation::relu   ? "Relu"
                                   : gemm.activation == Activation::gelu ? "Gelu"
                                                                         : "Identity";
    return {
        .type = "Blas",
        .source =
            "struct Blas {\n"
            "    using Inputs = wavetile::Inputs<wavetile::SameAsOutput, wavetile::SameAsOutput>;\n"
            "    using Scalar = " +
            scalar +
            ";\n"
            "    double alpha, beta;\n"
            "    WAVETILE_DEVICE auto operator()(auto sum, auto c, auto bias) const {\n"
            "        return wavetile::" +
            activation +
            "{}(Scalar(alpha) * sum + Scalar(beta) * c + bias);\n"
            "    }\n"
            "};",
        .inputs = {gemm.types.output, gemm.types.output},
        .state_bytes = sizeof(BlasFactors)};
}

AnyOperation operation_of(const ConvWorkload& conv) {
    const auto make = [&](const auto& problem) {
        return OnlineOperation::convolution(problem, conv.direction, conv.order,
                                            {conv.types.input, conv.types.output});
    };
    return checked(std::visit(make, conv.problem));
}

AnyOperation operation_of(const GemmWorkload& gemm) {
    return checked(OnlineOperation::gemm(
        gemm.problem, gemm.orders(), {gemm.types.input, gemm.types.output, blas_epilogue(gemm)}));
}

AnyOperation operation_of(const GroupedGemmWorkload& grouped) {
    return checked(OnlineGroupedGemm::create(grouped.problems, grouped.orders(),
                                             grouped.types.input, grouped.types.output));
}

OnlineTensors plain_tensors(const PartPointers& part) {
    return {.first = part.main.first, .second = part.main.second, .output = part.main.output};
}

Status run_fused(const OnlinePlan& plan, const GemmWorkload& gemm, const PartPointers& part,
                 Workspace workspace, Stream stream) {
    const BlasFactors factors{gemm.alpha, gemm.beta};
    const int bytes = element_type_named(gemm.types.output).facts.bytes;
    OnlineTensors tensors = plain_tensors(part);
    tensors.state = std::as_bytes(std::span(&factors, 1));
    tensors.inputs[0] = OnlineInput::of_bytes(part.c, bytes, std::nullopt);
    tensors.inputs[1] = OnlineInput::of_bytes(part.bias, bytes, InputStrides{.column = 1});
    return plan.run(tensors, workspace, stream);
}

}  // namespace

Solver::Solver(const Workload& workload)
    : fused_(fused_gemm_of(workload)),
      operation_(std::visit([](const auto& one) { return operation_of(one); }, workload)) {}

Solutions Solver::solutions(const PlanOptions& options) const {
    if (tunable() != nullptr) return checked(tunable()->solutions(options));
    if (options.split == Split::split_k && options.parts > 1) {
        throw Failure("KBatch is " + std::to_string(options.parts) +
                      ", but a grouped GEMM is not split");
    }
    return std::get<OnlineGroupedGemm>(operation_).solutions();
}

Result<Solution> Solver::solution_named(const std::string& name, const PlanOptions& options) const {
    if (tunable() != nullptr) return tunable()->solution_named(name, options);
    return std::get<OnlineGroupedGemm>(operation_).solution_named(name);
}

std::string Solver::estimated_solution(const PlanOptions& options) const {
    const Solutions all = solutions(options);
    if (all.taking.empty()) throw Failure("no instance takes it: " + all.refusing.back().reason);
    return all.taking.front().name;
}

void Solver::compile_ahead(const std::vector<std::string>& names) const {
    if (tunable() != nullptr) return check(tunable()->compile_ahead(names));
    std::get<OnlineGroupedGemm>(operation_).compile_ahead(names);
}

Result<ReadyPlan> Solver::plan(const std::string& name) const {
    if (tunable() == nullptr) {
        const auto plan = std::get<OnlineGroupedGemm>(operation_).plan(name);
        if (!plan) return plan.status();
        return ReadyPlan{plan->workspace_bytes(),
                         [plan = *plan](const auto& parts, Workspace workspace, Stream stream) {
                             std::vector<OnlineTensors> tensors;
                             tensors.reserve(parts.size());
                             for (const PartPointers& part : parts) {
                                 tensors.push_back(plain_tensors(part));
                             }
                             return plan.run(tensors, workspace, stream);
                         }};
    }
    const auto plan = tunable()->plan({.solution = name.c_str()});
    if (!plan) return plan.status();
    return ReadyPlan{plan->workspace_bytes(),
                     [plan = *plan, fused = fused_](const auto& parts, Workspace workspace,
                                                    Stream stream) -> Status {
                         for (const PartPointers& part : parts) {
                             WAVETILE_TRY(fused ? run_fused(plan, *fused, part, workspace, stream)
                                                : plan.run(plain_tensors(part), workspace, stream));
                         }
                         return {};
                     }};
}

}  // namespace wavetile::profiler
