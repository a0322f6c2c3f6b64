// Finds uses of a `wgmma`'s sums before its wait.
//
// Registers are plain variables, whose uses cannot be seen. So until the wait they hold a marked,
// signalling NaN. Assignment and arithmetic change it, and the mark goes with it into whatever
// 32-bit float is computed from it.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "wavetile/emulator/inspection/lanes.hpp"
#include "wavetile/emulator/wgmma.hpp"

namespace wavetile::detail::emulator {

class HiddenSums {
public:
    void start_cluster(const Machine& machine) {
        waves_.assign(machine.lanes().size() / machine.wave_size(), {});
    }

    void start_multiply(const MultiplyShape& shape) {
        WaveSums& wave = waves_[wave_number_of(*running_lane)];
        Multiply& multiply = wave.unfinished.emplace_back();
        multiply.words = shape.n * wgmma_wave_rows / lanes;
        multiply.site = wave.newest_site = running_lane->site;
        for (int lane = 0; lane < lanes; ++lane) {
            multiply.sums[lane] = static_cast<Byte*>(operands_of<WgmmaOperands>(lane).sums);
        }
        hide(multiply);
    }

    /// Newest first, since several may share their sums.
    void start_waiting() {
        const auto& unfinished = waves_[wave_number_of(*running_lane)].unfinished;
        std::for_each(unfinished.rbegin(), unfinished.rend(), reveal);
    }

    void end_waiting(int count) {
        auto& unfinished = waves_[wave_number_of(*running_lane)].unfinished;
        unfinished.erase(unfinished.begin(), unfinished.end() - count);
        for (Multiply& multiply : unfinished) hide(multiply);
    }

    void check_store(const Access& store) const {
        const CallSite& site = waves_[wave_number_of(*running_lane)].newest_site;
        if (site.line == 0) return;
        for (int at = 0; at + word_bytes <= store.bytes; at += word_bytes) {
            constexpr Word sign_and_quiet_bits = 0x80400000;
            if ((word_at(static_cast<const Byte*>(store.data) + at) & ~sign_and_quiet_bits) !=
                mark) {
                continue;
            }
            machine().fault(
                "missing wait: it stores a sum that it read before the wait for its wgmma; the "
                "latest started at %s",
                name_of(site).text);
        }
    }

private:
    static constexpr int lanes = 32;
    static constexpr int word_bytes = sizeof(Word);
    static constexpr Word mark = 0x7FA5C3E1;

    struct Multiply {
        Array<Byte*, lanes> sums{};
        /// For each lane.
        int words = 0;
        CallSite site;
        std::vector<Word> true_values;
    };

    struct WaveSums {
        std::deque<Multiply> unfinished;
        CallSite newest_site{"", 0};
    };

    static Word word_at(const Byte* address) {
        Word word = 0;
        std::memcpy(&word, address, word_bytes);
        return word;
    }

    static void hide(Multiply& multiply) {
        multiply.true_values.resize(lanes * multiply.words);
        for (int lane = 0; lane < lanes; ++lane) {
            std::memcpy(&multiply.true_values[lane * multiply.words], multiply.sums[lane],
                        multiply.words * word_bytes);
            for (int i = 0; i < multiply.words; ++i) {
                std::memcpy(multiply.sums[lane] + i * word_bytes, &mark, word_bytes);
            }
        }
    }

    static void reveal(const Multiply& multiply) {
        for (int lane = 0; lane < lanes; ++lane) {
            for (int i = 0; i < multiply.words; ++i) {
                if (word_at(multiply.sums[lane] + i * word_bytes) == mark) continue;
                char cause[cause_bytes];
                std::snprintf(cause, sizeof(cause),
                              "missing wait: before this wait it changed sum %d of the wgmma that "
                              "started at %s",
                              i, name_of(multiply.site).text);
                machine().fault_in(running_lane->wave->lanes[lane], cause);
            }
            std::memcpy(multiply.sums[lane], &multiply.true_values[lane * multiply.words],
                        multiply.words * word_bytes);
        }
    }

    std::vector<WaveSums> waves_;
};

}  // namespace wavetile::detail::emulator
