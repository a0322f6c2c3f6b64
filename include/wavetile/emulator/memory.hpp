// Models of loads and stores. Global memory is the host's own.
#pragma once

#include <cstddef>
#include <cstring>

#include "wavetile/emulator/machine.hpp"

namespace wavetile::detail::emulator {

/// NVIDIA GPUs fault on an access that is not aligned to its size. AMD's depend on a mode bit, so
/// kernels may not count on them either.
inline void check_alignment(const void* address, int bytes, const char* access) {
    if (reinterpret_cast<std::size_t>(address) % bytes != 0) {
        machine().fault("%s of %d bytes at %p is misaligned", access, bytes, address);
    }
}

/// An address within the running block's LDS, as the hardware counts it.
inline Word lds_address(const void* pointer, int bytes) {
    const std::size_t address = reinterpret_cast<std::size_t>(pointer) -
                                reinterpret_cast<std::size_t>(running_lane->block->lds);
    const auto size = static_cast<std::size_t>(machine().launch().lds_bytes);
    if (address > size || address + bytes > size) {
        machine().fault("an LDS access of %d bytes at %td is outside the block's %zu bytes", bytes,
                        static_cast<std::ptrdiff_t>(address), size);
    }
    return static_cast<Word>(address);
}

inline void check_lds_access(const void* pointer, int bytes) {
    lds_address(pointer, bytes);
    check_alignment(pointer, bytes, "an LDS access");
}

/// `stmatrix.x4`: four 8x8 matrices of 16-bit elements. Lane `l` names where row `l % 8` of matrix
/// `l / 8` goes, and its register `i` holds elements `2 * (l % 4)` and the next of row `l / 4` of
/// matrix `i`.
inline void store_matrices(void* row, const Word* registers) {
    struct Operands {
        void* row;
        const Word* registers;
    } const operands{row, registers};
    check_lds_access(row, 16);
    if (!wave_executes("stmatrix", &operands)) return;
    for (int lane = 0; lane < 32; ++lane) {
        for (int matrix = 0; matrix < 4; ++matrix) {
            auto* destination =
                static_cast<Word*>(operands_of<Operands>(matrix * 8 + lane / 4).row);
            std::memcpy(destination + lane % 4, operands_of<Operands>(lane).registers + matrix, 4);
        }
    }
}

}  // namespace wavetile::detail::emulator
