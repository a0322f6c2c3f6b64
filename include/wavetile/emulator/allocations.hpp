// Which of the host's memory stands for the device's, so that accesses can be checked against it.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "wavetile/core/config.hpp"

namespace wavetile::detail::emulator {

struct Allocation {
    std::size_t start;
    std::size_t bytes;
};

class Allocations {
public:
    /// Never destroyed, so that a buffer may be released while the program ends.
    WAVETILE_NOINLINE static Allocations& shared() {
        static auto* const allocations = new Allocations;
        return *allocations;
    }

    WAVETILE_NOINLINE void add(const void* memory, std::size_t bytes) {
        const std::scoped_lock lock(mutex_);
        live_.push_back({.start = reinterpret_cast<std::size_t>(memory), .bytes = bytes});
    }

    WAVETILE_NOINLINE void remove(const void* memory) {
        const std::scoped_lock lock(mutex_);
        // The newest are usually the first to go.
        for (std::size_t i = live_.size(); i-- > 0;) {
            if (live_[i].start != reinterpret_cast<std::size_t>(memory)) continue;
            live_[i] = live_.back();
            live_.pop_back();
            return;
        }
    }

    /// In no order.
    std::vector<Allocation> live() {
        const std::scoped_lock lock(mutex_);
        return live_;
    }

private:
    std::mutex mutex_;
    std::vector<Allocation> live_;
};

}  // namespace wavetile::detail::emulator
