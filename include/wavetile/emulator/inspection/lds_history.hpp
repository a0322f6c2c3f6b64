// Who last wrote and has since read each byte of a cluster's LDS. From that it finds reads of
// unwritten bytes, races, and asynchronous work that is not awaited.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "wavetile/emulator/inspection/ordering.hpp"

namespace wavetile::detail::emulator {

class LdsHistory {
public:
    explicit LdsHistory(const Ordering& ordering) : ordering_(ordering) {}

    void start_cluster(Machine& machine) {
        const Launch& launch = machine.launch();
        start_ = machine.block_of_rank(0).lds;
        const Byte* end = machine.block_of_rank(launch.cluster - 1).lds + launch.lds_bytes;
        pieces_.resize((end - start_) / piece_bytes + 1);
        for (Piece& piece : pieces_) {
            piece.written = 0;
            piece.visits.clear();
        }
    }

    /// On behalf of the running lane. The address may be in any block of the cluster.
    void visit(const Access& access, const Stamp& stamp) {
        const auto offset = static_cast<const Byte*>(access.address) - start_;
        Piece& piece = pieces_[offset / piece_bytes];
        const Visit visit{.stamp = stamp,
                          .lane = number_of(*running_lane),
                          .bytes = ((1U << access.bytes) - 1) << offset % piece_bytes,
                          .unit = access.unit,
                          .is_write = access.traffic == Traffic::lds_store,
                          .site = running_lane->site};
        for (const Visit& earlier : piece.visits) {
            if ((earlier.bytes & visit.bytes) == 0 || !(earlier.is_write || visit.is_write)) {
                continue;
            }
            if (!ordering_.is_over(earlier.stamp, visit.lane)) report_conflict(access, earlier);
        }
        if (visit.is_write) {
            piece.written |= visit.bytes;
        } else if (const Word unwritten = visit.bytes & ~piece.written; unwritten != 0) {
            check_unwritten(access, start_ + offset / piece_bytes * piece_bytes, unwritten);
        }
        remember(piece, visit);
    }

private:
    static constexpr int piece_bytes = 16;

    struct Visit {
        Stamp stamp;
        int lane;
        /// A bit for each byte of the piece.
        Word bytes;
        Unit unit;
        bool is_write;
        CallSite site;
    };

    struct Piece {
        Word written = 0;
        std::vector<Visit> visits;
    };

    static bool is_asynchronous(Unit unit) { return unit >= Unit::copy; }

    /// A write stands for all that it comes after. Of a wave's reads only the latest is kept, since
    /// hundreds of lanes may read one table.
    static void remember(Piece& piece, const Visit& visit) {
        const int wave_size = machine().wave_size();
        for (Visit& earlier : piece.visits) {
            const bool is_same_reader =
                is_asynchronous(visit.unit)
                    ? earlier.stamp.actor == visit.stamp.actor
                    : earlier.unit == visit.unit &&
                          earlier.lane / wave_size == visit.lane / wave_size;
            if (visit.is_write || (!earlier.is_write && is_same_reader)) {
                earlier.bytes &= ~visit.bytes;
            }
        }
        std::erase_if(piece.visits, [](const Visit& earlier) { return earlier.bytes == 0; });
        piece.visits.push_back(visit);
    }

    /// Such as "it reads LDS at 64".
    static Phrase deed_of(const Access& access, const Byte* address) {
        int rank = machine().launch().cluster - 1;
        while (address < machine().block_of_rank(rank).lds) --rank;
        const Block& block = machine().block_of_rank(rank);
        char owner[32] = "";
        if (&block != running_lane->block) {
            std::snprintf(owner, sizeof(owner), "block %d's ", block.index);
        }
        const char* instruction = instruction_of(access.unit, access.traffic);
        Phrase deed{};
        std::snprintf(deed.text, sizeof(deed.text), "%s%s %s %sLDS at %td",
                      *instruction != '\0' ? "its " : "it", instruction, verb_of(access.traffic),
                      owner, address - block.lds);
        return deed;
    }

    /// A store through a plain pointer is not seen, but shows as a change to the starting value.
    static void check_unwritten(const Access& access, const Byte* piece, Word unwritten) {
        for (int byte = 0; byte < piece_bytes; ++byte) {
            if ((unwritten >> byte & 1) != 0 && piece[byte] != unwritten_lds) return;
        }
        machine().fault("unwritten LDS: %s, which nothing has written yet",
                        deed_of(access, piece + std::countr_zero(unwritten)).text);
    }

    [[noreturn]] void report_conflict(const Access& access, const Visit& earlier) const {
        const Phrase deed = deed_of(access, static_cast<const Byte*>(access.address));
        const Phrase lane = name_of(machine().lanes()[earlier.lane]);
        const Phrase line = name_of(earlier.site);
        if (is_asynchronous(earlier.unit) && !ordering_.was_awaited(earlier.stamp)) {
            machine().fault("missing wait: %s, which the %s that %s started at %s may still be %s",
                            deed.text, instruction_of(earlier.unit, access.traffic), lane.text,
                            line.text, earlier.is_write ? "writing" : "reading");
        }
        machine().fault("race: %s, which %s %s at %s, with no barrier in between", deed.text,
                        lane.text, earlier.is_write ? "wrote" : "read", line.text);
    }

    const Ordering& ordering_;
    const Byte* start_ = nullptr;
    std::vector<Piece> pieces_;
};

}  // namespace wavetile::detail::emulator
