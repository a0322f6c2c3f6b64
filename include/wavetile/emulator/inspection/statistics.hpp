// What the emulator counts while kernels run. An instruction is a whole wave's.
#pragma once

#include <string>
#include <vector>

#include "wavetile/emulator/observer.hpp"

namespace wavetile {

/// `global_load`, `global_store`, `lds_load` or `lds_store`.
using Traffic = detail::emulator::Traffic;

/// What some loads or stores moved, and what that cost.
struct AccessCounts {
    Long instructions = 0;
    /// Of the lanes that were not masked.
    Long bytes = 0;
    /// For LDS: the cycles that the banks take, and how many of them conflicts add.
    Long bank_cycles = 0;
    Long bank_conflicts = 0;
    /// For global memory: the size of the sectors that each instruction touches, and how much of
    /// that it asks for.
    Long sector_bytes = 0;
    Long used_sector_bytes = 0;

    /// From 0 to 1, which is best.
    double coalescing() const {
        if (sector_bytes == 0) return 1;
        return static_cast<double>(used_sector_bytes) / static_cast<double>(sector_bytes);
    }

    AccessCounts& operator+=(const AccessCounts& other) {
        instructions += other.instructions;
        bytes += other.bytes;
        bank_cycles += other.bank_cycles;
        bank_conflicts += other.bank_conflicts;
        sector_bytes += other.sector_bytes;
        used_sector_bytes += other.used_sector_bytes;
        return *this;
    }
};

/// One source line's accesses of one kind.
struct AccessStatistics {
    std::string file;
    int line = 0;
    Traffic traffic = Traffic::global_load;
    /// "ldmatrix", "stmatrix", "cp.async", "TMA" or "wgmma". Empty for plain loads and stores.
    std::string instruction;
    /// In bytes, for each lane. It is 0 for TMA and `wgmma`, whose banks and sectors are not
    /// counted.
    int width = 0;
    AccessCounts counts;
};

struct MultiplyStatistics {
    /// Such as "mfma f16 32x32x8". A `wgmma` is a whole warpgroup's.
    std::string instruction;
    Long count = 0;
    Long flops = 0;
};

struct Statistics {
    Long launches = 0;
    Long blocks = 0;
    /// Block and cluster barriers, once for each block that passes one.
    Long barriers = 0;
    /// Sorted by name.
    std::vector<MultiplyStatistics> multiplies;
    /// Sorted by traffic, file and line.
    std::vector<AccessStatistics> accesses;

    AccessCounts total(Traffic traffic) const {
        AccessCounts sum;
        for (const AccessStatistics& access : accesses) {
            if (access.traffic == traffic) sum += access.counts;
        }
        return sum;
    }
};

}  // namespace wavetile
