// Numbering a cluster's lanes, and naming one in a report.
#pragma once

#include <cstdio>
#include <cstring>

#include "wavetile/emulator/machine.hpp"

namespace wavetile::detail::emulator {

/// Within the cluster.
inline int number_of(const Lane& lane) {
    return static_cast<int>(&lane - lane.machine->lanes().data());
}

inline int wave_number_of(const Lane& lane) { return number_of(lane) / lane.machine->wave_size(); }

struct WaveRange {
    int first;
    int count;
};

/// The waves that take part in a meeting of the running lane's.
inline WaveRange waves_at(const Meeting& meeting) {
    const Lane& lane = *running_lane;
    const Launch& launch = machine().launch();
    int count = launch.threads / machine().wave_size();
    if (&meeting == &lane.wave->meeting) count = 1;
    if (&meeting == &machine().cluster_barrier) count *= launch.cluster;
    return {.first = wave_number_of(lane) / count * count, .count = count};
}

inline bool is_same_line(const CallSite& one, const CallSite& other) {
    return one.line == other.line &&
           (one.file == other.file || std::strcmp(one.file, other.file) == 0);
}

/// Not a `std::string`, which a fault would leak: it abandons the lane's stack.
struct Phrase {
    char text[fault_text_bytes / 4];
};

inline Phrase name_of(const Lane& lane) {
    const int wave_size = lane.machine->wave_size();
    Phrase name{};
    std::snprintf(name.text, sizeof(name.text), "block %d, wave %d, lane %d", lane.block->index,
                  lane.thread / wave_size, lane.thread % wave_size);
    return name;
}

inline Phrase name_of(const CallSite& site) {
    Phrase name{};
    std::snprintf(name.text, sizeof(name.text), "%s:%d", short_file_name(site.file), site.line);
    return name;
}

inline const char* verb_of(Traffic traffic) {
    return traffic == Traffic::global_load || traffic == Traffic::lds_load ? "reads" : "writes";
}

/// Its name in reports. Empty for plain loads and stores, and for mbarriers.
inline const char* instruction_of(Unit unit, Traffic traffic) {
    switch (unit) {
        case Unit::matrix_move: return traffic == Traffic::lds_load ? "ldmatrix" : "stmatrix";
        case Unit::copy: return "cp.async";
        case Unit::tma_load:
        case Unit::tma_store: return "TMA";
        case Unit::wgmma: return "wgmma";
        default: return "";
    }
}

}  // namespace wavetile::detail::emulator
