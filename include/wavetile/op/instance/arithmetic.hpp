// What choosing a kernel needs to know of an element type on a target.
#pragma once

#include "wavetile/arch/instruction_facts.hpp"

namespace wavetile::detail {

struct Arithmetic {
    Target target;
    NumberFacts input;
    int sum_bytes;
    bool is_8_bit_float;
    bool has_wgmma;
    /// The one that the staged main loop would use.
    arch::InstructionFacts instruction;
};

template <Number Input>
constexpr Arithmetic arithmetic_of(Target target, Multiply multiply) {
    return {.target = target,
            .input = number_facts<Input>,
            .sum_bytes = sizeof(SumOf<Input>),
            .is_8_bit_float = OneOf<Input, e4m3, e5m2>,
            .has_wgmma = multiply == Multiply::matrix_core && arch::has_wgmma<Input>(target),
            .instruction = arch::instruction_facts<Input>(target, multiply)};
}

}  // namespace wavetile::detail
