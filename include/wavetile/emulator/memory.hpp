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
        machine().fault(
            "out of bounds: an LDS access of %d bytes at %td is outside the block's %zu bytes",
            bytes, static_cast<std::ptrdiff_t>(address), size);
    }
    return static_cast<Word>(address);
}

inline void check_lds_access(const void* pointer, int bytes) {
    lds_address(pointer, bytes);
    check_alignment(pointer, bytes, "an LDS access");
}

/// The same place in the LDS of another block of the cluster.
inline Byte* in_block_of_rank(const void* pointer, int bytes, int rank) {
    if (rank < 0 || rank >= machine().launch().cluster) {
        machine().fault("the cluster has no block of rank %d", rank);
    }
    const Block& block = machine().block_of_rank(rank);
    if (block.running_lanes == 0) {
        machine().fault("it reaches into block %d, which has ended", block.index);
    }
    return block.lds + lds_address(pointer, bytes);
}

/// `st.shared::cluster` of 16 bytes, at the running block's `own_address` in another block.
inline void store_in_block(const void* own_address, int rank, const Word* words, CallSite site) {
    constexpr int bytes = 16;
    running_lane->site = site;
    check_lds_access(own_address, bytes);
    Byte* address = in_block_of_rank(own_address, bytes, rank);
    if (Observer* observer = running_lane->observer) {
        observer->access({.traffic = Traffic::lds_store,
                          .unit = Unit::lane,
                          .address = address,
                          .bytes = bytes,
                          .data = words});
    }
    std::memcpy(address, words, bytes);
}

/// Checks an access, and shows it to any observer.
WAVETILE_NOINLINE inline void inspect(Traffic traffic, Unit unit, const void* address, int bytes,
                                      CallSite site, const void* data = nullptr) {
    running_lane->site = site;
    if (traffic == Traffic::lds_load || traffic == Traffic::lds_store) {
        check_lds_access(address, bytes);
    } else {
        check_alignment(address, bytes, "a global access");
    }
    if (Observer* observer = running_lane->observer) {
        observer->access(
            {.traffic = traffic, .unit = unit, .address = address, .bytes = bytes, .data = data});
    }
}

/// False for an access that is surely sound and not observed. Every load and store of a kernel has
/// a copy of this, so it is kept to two comparisons.
template <bool is_lds, int bytes>
bool needs_inspection(const void* pointer) {
    const Lane& lane = *running_lane;
    const auto address = reinterpret_cast<std::size_t>(pointer);
    const bool is_suspect =
        is_lds ? address - lane.lds_start >= lane.unobserved_lds_bytes : lane.observer != nullptr;
    return __builtin_expect(address % bytes != 0 || is_suspect, 0) != 0;
}

/// Tells any observer that a masked lane took its turn in its wave's load.
WAVETILE_NOINLINE inline void skip_global_load(Unit unit, int bytes, CallSite site) {
    Lane& lane = *running_lane;
    if (lane.observer == nullptr) return;
    lane.site = site;
    lane.observer->access({.traffic = Traffic::global_load,
                           .unit = unit,
                           .address = nullptr,
                           .bytes = bytes,
                           .is_masked = true});
}

/// `stmatrix.x4`: four 8x8 matrices of 16-bit elements. Lane `l` names where row `l % 8` of matrix
/// `l / 8` goes, and its register `i` holds elements `2 * (l % 4)` and the next of row `l / 4` of
/// matrix `i`.
inline void store_matrices(void* row, const Word* registers, CallSite site) {
    struct Operands {
        void* row;
        const Word* registers;
    } const operands{row, registers};
    inspect(Traffic::lds_store, Unit::matrix_move, row, 16, site, registers);
    if (!wave_executes("stmatrix", site, &operands)) return;
    for (int lane = 0; lane < 32; ++lane) {
        for (int matrix = 0; matrix < 4; ++matrix) {
            auto* destination =
                static_cast<Word*>(operands_of<Operands>(matrix * 8 + lane / 4).row);
            std::memcpy(destination + lane % 4, operands_of<Operands>(lane).registers + matrix, 4);
        }
    }
}

/// `ldmatrix.x4`, the reverse. If it transposes, register `i` holds element `l / 4` of rows
/// `2 * (l % 4)` and the next.
inline void load_matrices(const void* row, Word* registers, bool transposes, CallSite site) {
    struct Operands {
        const void* row;
        Word* registers;
    } const operands{row, registers};
    inspect(Traffic::lds_load, Unit::matrix_move, row, 16, site);
    if (!wave_executes("ldmatrix", site, &operands)) return;

    for (int matrix = 0; matrix < 4; ++matrix) {
        unsigned short elements[8][8];
        for (int line = 0; line < 8; ++line) {
            std::memcpy(elements[line], operands_of<Operands>(matrix * 8 + line).row, 16);
        }
        for (int lane = 0; lane < 32; ++lane) {
            const auto element = [&](int across) -> Word {
                return transposes ? elements[across][lane / 4] : elements[lane / 4][across];
            };
            operands_of<Operands>(lane).registers[matrix] =
                element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16;
        }
    }
}

/// `cp.async` of 16 bytes, or of zeros if `source` is null. They land as late as they may.
inline void start_copy_to_lds(void* destination, const void* source, CallSite site) {
    struct Copy final : Pending {
        void finish() override { std::memcpy(destination, bytes, sizeof(bytes)); }
        void* destination = nullptr;
        Byte bytes[16] = {};
    };
    if (source != nullptr) {
        inspect(Traffic::global_load, Unit::copy, source, 16, site);
    } else {
        skip_global_load(Unit::copy, 16, site);
    }
    inspect(Traffic::lds_store, Unit::copy, destination, 16, site);
    auto copy = std::make_unique<Copy>();
    copy->destination = destination;
    if (source != nullptr) std::memcpy(copy->bytes, source, 16);
    std::memset(destination, unwritten_lds, 16);
    running_lane->loads.add(std::move(copy), site);
}

inline void wait_for_copies_to_lds() {
    running_lane->loads.commit();
    wait_for(Unit::copy, running_lane->loads, 0);
}

}  // namespace wavetile::detail::emulator
