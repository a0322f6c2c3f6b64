// Finds global accesses that fall outside every device buffer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "wavetile/emulator/allocations.hpp"
#include "wavetile/emulator/inspection/lanes.hpp"

namespace wavetile::detail::emulator {

class GlobalBounds {
public:
    explicit GlobalBounds(std::vector<Allocation> buffers) : buffers_(std::move(buffers)) {}

    void check(Traffic traffic, const void* pointer, std::size_t bytes) {
        const auto address = reinterpret_cast<std::size_t>(pointer);
        for (std::size_t i = 0; i < buffers_.size(); ++i) {
            const std::size_t offset = address - buffers_[i].start;
            if (offset >= buffers_[i].bytes || bytes > buffers_[i].bytes - offset) continue;
            // A kernel uses few of the buffers, and those drift to the front.
            std::swap(buffers_[i], buffers_[i / 2]);
            return;
        }
        report(traffic, address, bytes);
    }

private:
    [[noreturn]] void report(Traffic traffic, std::size_t address, std::size_t bytes) const {
        const auto distance = [&](const Allocation& buffer) {
            if (address < buffer.start) return buffer.start - address;
            return address - std::min(address, buffer.start + buffer.bytes);
        };
        // From further away, a buffer is no likelier than any other to be the one that was meant.
        constexpr std::size_t near_bytes = std::size_t{1} << 20;
        const auto nearest = std::ranges::min_element(buffers_, {}, distance);
        if (nearest == buffers_.end() || distance(*nearest) > near_bytes) {
            machine().fault("out of bounds: it %s %zu bytes at %#zx, which is in no device buffer",
                            verb_of(traffic), bytes, address);
        }
        machine().fault(
            "out of bounds: it %s %zu bytes at offset %td of the nearest device buffer, which has "
            "%zu",
            verb_of(traffic), bytes, static_cast<std::ptrdiff_t>(address - nearest->start),
            nearest->bytes);
    }

    std::vector<Allocation> buffers_;
};

}  // namespace wavetile::detail::emulator
