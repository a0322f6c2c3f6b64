// What tiles need of a matrix instruction, and which one each target uses.
#pragma once

#include "wavetile/arch/fma.hpp"
#include "wavetile/arch/mfma.hpp"
#include "wavetile/arch/mma_sync.hpp"
#include "wavetile/arch/multiply.hpp"
#include "wavetile/arch/wmma.hpp"

namespace wavetile {

namespace detail {

/// How one wave holds an `m` by `n` block of sums: element `i` of a lane's `Sums` is at
/// (`sum_row`, `sum_column`).
template <class T>
concept SumLayout = requires(typename T::Sums sums, int lane, int i) {
    typename T::Sum;
    Array<int, 4>{T::wave_size, T::m, T::n, T::sums_per_lane};
    Array<int, 2>{T::sum_row(lane, i), T::sum_column(lane, i)};
    sums[i];
};

/// One wave's `sums += a * transpose(b)`. A lane supplies `a_rows` rows of A (the `i`th is
/// `a_row(lane, i)`), and likewise of B. The depth is shared among `depth_groups` groups of lanes,
/// and a lane gives `depth_per_lane` elements of each of its rows. Which elements does not matter,
/// as long as A and B agree, so a lane can read several instructions' worth from LDS at once.
template <class T>
concept MatrixInstruction = SumLayout<T> && requires(typename T::Sums sums, int lane, int i) {
    typename T::Input;
    typename T::Factors;
    Array<int, 4>{T::a_rows, T::b_rows, T::depth_groups, T::depth_per_lane};
    Array<int, 3>{T::a_row(lane, i), T::b_row(lane, i), T::depth_group(lane)};
    Multiply{T::kind};
    bool{T::runs_on(Target{})};
};

template <Target target, Number Input, Multiply multiply>
constexpr auto choose_instruction() {
    constexpr bool wants_core = multiply == Multiply::matrix_core;
    if constexpr (wants_core && arch::mfma_depth<Input>(target) > 0) {
        return arch::Mfma<Input, arch::mfma_depth<Input>(target)>{};
    } else if constexpr (wants_core && arch::wmma_depth_groups<Input>(target) > 0) {
        return arch::Wmma<Input, arch::wmma_depth_groups<Input>(target)>{};
    } else if constexpr (wants_core && arch::MmaSync<Input>::runs_on(target)) {
        return arch::MmaSync<Input>{};
    } else if constexpr (OneOf<Input, tf32>) {
        return choose_instruction<target, f32, multiply>();
    } else {
        return arch::Fma<Input, facts_of(target).wave_size>{};
    }
}

template <MatrixInstruction Instruction>
inline constexpr arch::InstructionFacts facts_of_instruction{
    .name = "",
    .m = Instruction::m,
    .n = Instruction::n,
    .depth = Instruction::depth_groups * Instruction::depth_per_lane,
    .depth_groups = Instruction::depth_groups,
    .a_rows = Instruction::a_rows,
    .b_rows = Instruction::b_rows,
    .is_fma = Instruction::kind == Multiply::fma};

template <Target target, Number Input>
constexpr auto require_matrix_core() {
    using Instruction = decltype(choose_instruction<target, Input, Multiply::matrix_core>());
    static_assert(
        Instruction::kind == Multiply::matrix_core,
        "this target's matrix cores lack this type; InstructionFor would use multiply-adds");
    return Instruction{};
}

}  // namespace detail

/// The target's matrix instruction for this type, or multiply-adds if it has none. A target with no
/// tf32 multiplies it as f32, which is at least as exact.
template <Target target, Number Input, Multiply multiply = Multiply::matrix_core>
using InstructionFor = decltype(detail::choose_instruction<target, Input, multiply>());

/// The same for a kernel that is of no use without matrix cores: it does not compile where they
/// lack the type.
template <Target target, Number Input>
using MatrixCoreFor = decltype(detail::require_matrix_core<target, Input>());

}  // namespace wavetile
