// The choice between a chip's matrix cores (XDLOPS) and its ordinary arithmetic (DLOPS).
#pragma once

namespace wavetile {

enum class Multiply {
    matrix_core,  ///< Where the target has one for the type, and otherwise `fma`.
    fma,
};

}  // namespace wavetile
