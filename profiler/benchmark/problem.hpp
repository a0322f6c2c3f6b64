// One line of the benchmark: what is computed, and what it is called.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "host/any_plan.hpp"
#include "wavetile/problem/gemm_validation.hpp"
#include "wavetile/reference/operation.hpp"
#include "workload/workload.hpp"

namespace wavetile::profiler {

struct Problem {
    std::string set{};
    /// Its tensors are packed, and a GEMM is the bare product.
    std::variant<ConvWorkload, GemmWorkload> workload;
    /// A forward convolution that adds a bias and a residual, and then applies ReLU.
    bool is_fused = false;
    /// If there is one, this typed operation runs in place of an online one.
    Result<AnyPlan> (*plan_typed)(const ConvProblem<2>& problem) = nullptr;

    const ConvWorkload* conv() const { return std::get_if<ConvWorkload>(&workload); }
    const GemmWorkload* gemm() const { return std::get_if<GemmWorkload>(&workload); }
    const ElementTypes& types() const;

    /// Such as "nhwc n128 c64 k64 g1 in56x56 f3x3 s1", or in BLAS's terms "1760x16x1760 nt". An
    /// input type other than f16 follows.
    std::string name() const;
    std::string direction() const;
    /// The set, the name and the direction.
    std::string title() const;
    /// Unlike the name, it leaves nothing out.
    std::string key() const;

    reference::Operation definition() const;
    double flops() const;
    /// Each tensor once, less the inputs that a stride skips.
    double least_bytes() const;
};

/// `m`, `n`, `k` and `layout` are those of a column-major BLAS call: "tn" transposes A.
GemmWorkload blas_gemm(Long m, Long n, Long k, std::string_view layout, const ElementTypes& types);

}  // namespace wavetile::profiler
