// The emulator finds a missing barrier, and names the lanes and the source lines that race. On a
// GPU the fault would seldom show.
#include <wavetile/inspection.hpp>
#include <wavetile/tiles.hpp>

#include "support.hpp"

// Each thread passes its index to the next, through LDS, twice.
template <bool has_second_barrier>
struct PassOn {
    using Arguments = int*;
    static constexpr int threads = 128;
    static constexpr int lds_bytes = threads * sizeof(int);
    static constexpr bool runs_on(wt::Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(int* const& results, wt::Byte* lds) {
        using wt::arch::Space;
        const int thread = wt::arch::thread_index();
        auto* slots = reinterpret_cast<int*>(lds);
        auto value = wt::bit_cast<wt::Vector<int, 1>>(thread);
        for (int round = 0; round < 2; ++round) {
            wt::arch::store<Space::lds>(slots + (thread + 1) % threads, value);
            wt::arch::block_barrier();
            value = wt::arch::load<Space::lds, 1>(slots + thread);
            // Without this, the next round may overwrite a slot before it has been read.
            if constexpr (has_second_barrier) wt::arch::block_barrier();
        }
        wt::arch::store<Space::global>(results + thread, value);
    }
};

int main() {
    const auto results = require(wt::DeviceBuffer::allocate(PassOn<true>::threads * sizeof(int)));
    const auto inspection = require(wt::Inspection::start({.checks = true}));

    const wt::Status faulty = wt::launch<PassOn<false>>(results.data<int>(), 1);
    std::cout << faulty.message() << '\n';

    require(wt::launch<PassOn<true>>(results.data<int>(), 1));
    // After two rounds, thread 2 has what thread 0 began with.
    const bool is_right = require(results.to_vector<int>())[2] == 0;
    return is_right && faulty.message().find("race") != std::string::npos ? 0 : 1;
}
