// Spreads a loop over the host's cores.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "wavetile/core/math.hpp"

namespace wavetile::reference::detail {

inline Long host_threads() { return max<Long>(std::thread::hardware_concurrency(), 1); }

/// The indices from `begin` up to `end`: the `number`th piece of a loop.
struct Chunk {
    Long number;
    Long begin;
    Long end;
};

/// How a loop is cut up. That does not depend on the number of cores, so neither do results that
/// are gathered chunk by chunk.
class Chunks {
public:
    /// `cost` is the work of one index, in multiplications. Short loops start no threads.
    Chunks(Long indices, Long cost)
        : indices_(indices),
          length_(max(ceil_div(indices, most_chunks), ceil_div(least_cost, max<Long>(cost, 1)))) {}

    Long count() const { return ceil_div(indices_, length_); }

    WAVETILE_NOINLINE void for_each(const std::function<void(const Chunk&)>& body) const {
        std::atomic<Long> next{0};
        const auto work = [&] {
            for (Long number = next++; number < count(); number = next++) {
                const Long begin = number * length_;
                body({.number = number, .begin = begin, .end = min(begin + length_, indices_)});
            }
        };
        std::vector<std::jthread> helpers(max<Long>(min(host_threads(), count()) - 1, 0));
        for (std::jthread& helper : helpers) helper = std::jthread(work);
        work();
    }

private:
    static constexpr Long most_chunks = 1024;
    static constexpr Long least_cost = 500'000;
    Long indices_;
    Long length_;
};

}  // namespace wavetile::reference::detail
