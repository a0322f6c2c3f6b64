// A cache of the test's own, and a kernel that is quick to compile.
#pragma once

#include <sys/resource.h>

#include <string>

#include "support/device.hpp"
#include "support/environment.hpp"
#include "wavetile/runtime/online/compiler.hpp"

namespace wavetile::test {

namespace fs = std::filesystem;
namespace steps = detail::compilation;

class WithOwnCache : public testing::Test {
protected:
    const steps::ScratchDirectory scratch = require(steps::ScratchDirectory::make());
    const fs::path root = scratch.path() / "parent" / "cache";
    const ScopedVariable variable{"WAVETILE_CACHE_DIR", root.c_str()};
};

/// Of this process and its ended children. Unlike the wall clock, it ignores the machine's load.
inline double processor_seconds() {
    double seconds = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
            seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
        }
    }
    return seconds;
}

inline constexpr int mirror_threads = 128;

/// Each thread stores the number of the one opposite it in its block, plus `OFFSET`. The
/// numbers cross between waves, so the emulator must switch fibers inside the kernel.
inline online::KernelSource mirror_kernel() {
    return {.text = R"(#include "wavetile/arch/thread.hpp"
#if !defined(OFFSET)
#define OFFSET 0
#endif
template <int count>
struct Mirror {
    using Arguments = int*;
    static constexpr int threads = count;
    static constexpr int lds_bytes = count * sizeof(int);
    WAVETILE_HOST_DEVICE static constexpr bool runs_on(wavetile::Target) { return true; }
    WAVETILE_DEVICE static void run(int* const& output, wavetile::Byte* lds) {
        const int thread = wavetile::arch::thread_index();
        const int first = wavetile::arch::block_index() * count;
        int* numbers = reinterpret_cast<int*>(lds);
        numbers[thread] = first + thread;
#if defined(ABSENT_THREAD)
        if (thread == ABSENT_THREAD) return;
#endif
        wavetile::arch::block_barrier();
        output[first + thread] = numbers[count - 1 - thread] + OFFSET;
    }
};)",
            .kernel = "Mirror<" + std::to_string(mirror_threads) + ">"};
}

}  // namespace wavetile::test
