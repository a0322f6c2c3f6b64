// An operation's element types.
#pragma once

#include "wavetile/core/number.hpp"

namespace wavetile {

/// In place of one type such as `f16`, where the output's differs from the inputs'.
template <Number InputType, Number OutputType>
struct Types {
    using Input = InputType;
    using Output = OutputType;
};

}  // namespace wavetile
