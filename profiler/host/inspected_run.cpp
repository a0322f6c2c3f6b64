// The one file of the programs that compiles the emulator's checks.
#include "host/inspected_run.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "host/failure.hpp"
#include "wavetile/runtime/inspection.hpp"

namespace wavetile::profiler {

namespace {

const char* traffic_name(Traffic traffic) {
    switch (traffic) {
        case Traffic::global_load: return "global loads";
        case Traffic::global_store: return "global stores";
        case Traffic::lds_load: return "LDS reads";
        case Traffic::lds_store: return "LDS writes";
    }
    return "";
}

std::string counts_text(const AccessCounts& counts) {
    std::string text = fmt::format("{} instructions, {} bytes", counts.instructions, counts.bytes);
    if (counts.sector_bytes > 0) {
        text += fmt::format(", {:.1f}% coalesced", 100 * counts.coalescing());
    }
    if (counts.bank_cycles > 0) {
        text += fmt::format(", {} bank conflicts in {} cycles", counts.bank_conflicts,
                            counts.bank_cycles);
    }
    return text;
}

std::string kind_text(const AccessStatistics& access) {
    if (access.width == 0) return access.instruction;
    return fmt::format("{}{}{} B a lane", access.instruction,
                       access.instruction.empty() ? "" : ", ", access.width);
}

void print_statistics(const std::string& subject, const Statistics& statistics) {
    fmt::print("statistics: {}\n  launches: {}, blocks: {}, barriers: {}\n", subject,
               statistics.launches, statistics.blocks, statistics.barriers);
    for (const MultiplyStatistics& multiply : statistics.multiplies) {
        fmt::print("  {}: {} instructions, {} flops\n", multiply.instruction, multiply.count,
                   multiply.flops);
    }
    if (statistics.multiplies.empty()) fmt::print("  no matrix instructions\n");
    for (const Traffic traffic :
         {Traffic::global_load, Traffic::global_store, Traffic::lds_load, Traffic::lds_store}) {
        fmt::print("  {}: {}\n", traffic_name(traffic), counts_text(statistics.total(traffic)));
        for (const AccessStatistics& access : statistics.accesses) {
            if (access.traffic != traffic) continue;
            fmt::print("    {}:{} ({}): {}\n", access.file, access.line, kind_text(access),
                       counts_text(access.counts));
        }
    }
}

}  // namespace

void inspect_run(const InspectionFlags& flags, const std::string& subject,
                 const std::function<Status()>& run) {
    Inspection inspection =
        checked(Inspection::start({.checks = flags.checks, .counts = flags.counts}));
    check(run());
    if (flags.checks) fmt::print("check: no faults in {}\n", subject);
    if (flags.counts) print_statistics(subject, inspection.take_statistics());
    static_cast<void>(std::fflush(stdout));
}

}  // namespace wavetile::profiler
