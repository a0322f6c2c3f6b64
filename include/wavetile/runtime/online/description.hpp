// What the online compiler takes and gives.
#pragma once

#include <string>
#include <vector>

#include "wavetile/core/target.hpp"

namespace wavetile::online {

struct KernelSource {
    /// `#include` lines for wavetile's device headers, and any code of the user's.
    std::string text;
    /// A C++ type that satisfies `DeviceKernel`.
    std::string kernel;
};

/// What is to run the code.
enum class Runner {
    /// The emulator in an emulator build, and otherwise the GPU.
    this_program,
    /// The GPU itself. Any build can ask for this, to fill a cache for another machine.
    gpu,
};

struct CompileOptions {
    /// They follow those of the CMake variable `HIP_ONLINE_COMPILER_FLAGS`.
    std::vector<std::string> flags;
    Runner runner = Runner::this_program;
};

struct CompiledKernel {
    /// An ELF file: an AMD code object, a cubin, or a shared object for the emulator.
    std::string code;
    std::string symbol;
    /// Its name and version, such as "NVRTC 13.0".
    std::string compiler;
    Target target = Target::gfx908;
    bool is_emulated = false;
    bool was_cached = false;
    /// How long `compile` took, by the wall clock.
    double milliseconds = 0;
};

}  // namespace wavetile::online
