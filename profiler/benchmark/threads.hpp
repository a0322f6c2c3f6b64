// Spreads jobs of uneven length, such as compilations, over threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace wavetile::profiler {

/// A container often sees many more cores than it may use, so there is a limit.
inline int host_cores() {
    return static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 32U));
}

/// `job` gets its index and the number of its thread, and must not throw.
inline void run_jobs(std::size_t count, int threads,
                     const std::function<void(std::size_t index, int thread)>& job) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](int thread) {
        for (std::size_t index = next++; index < count; index = next++) job(index, thread);
    };
    std::vector<std::jthread> helpers(std::clamp<std::size_t>(count, 1, threads) - 1);
    int thread = 0;
    for (std::jthread& helper : helpers) helper = std::jthread(work, ++thread);
    work(0);
}

}  // namespace wavetile::profiler
