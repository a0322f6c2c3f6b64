// Gives every launch its inspectors, and keeps what they count.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "wavetile/emulator/inspection/inspector.hpp"
#include "wavetile/emulator/launch.hpp"

namespace wavetile::detail::emulator {

class Supervision final : public Supervisor {
public:
    Supervision(bool checks, bool counts) : checks_(checks), counts_(counts) {}

    void allow(const void* memory, std::size_t bytes) {
        const std::scoped_lock lock(total_.mutex);
        allowed_.push_back({.start = reinterpret_cast<std::size_t>(memory), .bytes = bytes});
    }

    Statistics take_statistics() {
        const std::scoped_lock lock(total_.mutex);
        return std::exchange(total_.statistics, {});
    }

    bool lets_run(const Launch& launch) override {
        if (!counts_) return true;
        const std::scoped_lock lock(total_.mutex);
        ++total_.statistics.launches;
        total_.statistics.blocks += launch.blocks;
        return true;
    }

    std::unique_ptr<Observer> make_observer() override {
        std::optional<std::vector<Allocation>> buffers;
        if (checks_) {
            buffers = Allocations::shared().live();
            const std::scoped_lock lock(total_.mutex);
            buffers->insert(buffers->end(), allowed_.begin(), allowed_.end());
        }
        return std::make_unique<Inspector>(std::move(buffers), counts_ ? &total_ : nullptr);
    }

private:
    bool checks_;
    bool counts_;
    /// Its mutex guards `allowed_` too.
    SharedStatistics total_;
    std::vector<Allocation> allowed_;
};

}  // namespace wavetile::detail::emulator
