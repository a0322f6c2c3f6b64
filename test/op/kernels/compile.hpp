// Instantiates operations and lists them for the tests.
#pragma once

#include "op/case.hpp"
#include "wavetile/conv.hpp"
#include "wavetile/gemm.hpp"

namespace wavetile::test {

inline constexpr ConvDirection forward = ConvDirection::forward;
inline constexpr ConvDirection backward_data = ConvDirection::backward_data;
inline constexpr ConvDirection backward_weight = ConvDirection::backward_weight;

template <class ElementTypes>
using InputOf = typename detail::TypesOf<ElementTypes>::Input;

/// Such as "f16", "i8 to f32" or "f32 fma".
template <class ElementTypes, Tiling tiling>
std::string type_name() {
    std::string name = number_facts<InputOf<ElementTypes>>.name;
    if constexpr (!Number<ElementTypes>) {
        name += std::string(" to ") + number_facts<typename ElementTypes::Output>.name;
    }
    if (tiling.multiply == Multiply::fma) name += " fma";
    if (tiling.swap_operands) name += " swapped";
    return name;
}

template <ConvDirection direction, class ElementTypes, class Layout, int rank,
          Tiling tiling = Tiling{}>
void compile_convolution() {
    using Operation = Convolution<direction, ElementTypes, Layout, tiling>;
    const std::string name = std::string(direction == forward         ? "forward "
                                         : direction == backward_data ? "backward_data "
                                                                      : "backward_weight ") +
                             type_name<ElementTypes, tiling>() +
                             (Layout::order == Nhwc::order ? " nhwc " : " nchw ") +
                             std::to_string(rank) + "d";
    const auto bind = [name](const ConvProblem<3>& wide) {
        const ConvProblem<rank> problem = narrowed<rank>(wide);
        return make_case<Operation, InputOf<ElementTypes>>(
            name + " " + describe(wide), problem,
            [problem] { return reference::convolution(problem, direction, Layout::order); });
    };
    compiled_convolutions().push_back({{name, [] { return Operation::template instances<rank>(); }},
                                       direction,
                                       Layout::order,
                                       rank,
                                       bind});
    // It costs nothing more, since one dimension runs on the kernels for two.
    if constexpr (rank == 2) compile_convolution<direction, ElementTypes, Layout, 1, tiling>();
}

template <class ElementTypes, class A, class B, class D, Tiling tiling = Tiling{}>
void compile_gemm() {
    using Operation = Gemm<ElementTypes, A, B, D, tiling>;
    static constexpr GemmOrders orders{A::order, B::order, D::order};
    std::string name = "gemm " + type_name<ElementTypes, tiling>() + " ";
    for (const MatrixOrder order : {orders.a, orders.b, orders.d}) {
        name += order == MatrixOrder::row_major ? 'r' : 'c';
    }
    const auto bind = [name](const GemmProblem& problem) {
        return make_case<Operation, InputOf<ElementTypes>>(
            name + " " + describe(problem), problem,
            [problem] { return reference::gemm(problem, orders); });
    };
    compiled_gemms().push_back({{name, Operation::instances}, orders, bind});
}

template <class ElementTypes, class Layout, int rank>
void compile_all_directions() {
    compile_convolution<forward, ElementTypes, Layout, rank>();
    compile_convolution<backward_data, ElementTypes, Layout, rank>();
    compile_convolution<backward_weight, ElementTypes, Layout, rank>();
}

/// A global of this type runs its function before `main`.
struct AtStartup {
    explicit AtStartup(void (*function)()) noexcept { function(); }
};

}  // namespace wavetile::test
