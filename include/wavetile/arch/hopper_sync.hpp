// Hopper's synchronisation: mbarriers, clusters, proxy fences and register hand-over.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/core/array.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/mbarrier.hpp"
#endif

namespace wavetile::detail::arch {

inline constexpr int warp_size = 32;
inline constexpr int warpgroup_size = 128;

/// Lives in LDS. It flips its phase when the arrivals, and the bytes announced to it, are all in.
struct Mbarrier {
    UnsignedLong state;
};

// The CUDA forms, further down, say what each function does.
#if defined(WAVETILE_BACKEND_EMULATOR)

inline Word lds_address(const void* pointer, CallSite caller = {}) {
    emulator::running_lane->site = caller;
    return emulator::lds_address(pointer, 0);
}
inline bool elect_one() { return lane_index<warp_size>() == 0; }

inline void initialize(Mbarrier* barrier, int arrivals, CallSite caller = {}) {
    emulator::initialize_mbarrier(barrier, arrivals, caller);
}
inline void publish_mbarriers() {}
inline void arrive(Mbarrier* barrier, CallSite caller = {}) {
    emulator::arrive_at_mbarrier(barrier, emulator::own_rank(), 0, caller);
}
inline void arrive_expecting(Mbarrier* barrier, int bytes, CallSite caller = {}) {
    emulator::arrive_at_mbarrier(barrier, emulator::own_rank(), bytes, caller);
}
inline void arrive_in_block(Mbarrier* barrier, int rank, CallSite caller = {}) {
    emulator::arrive_at_mbarrier(barrier, rank, 0, caller);
}
inline void store_in_block(void* address, int rank, const Array<Word, 4>& words,
                           CallSite caller = {}) {
    emulator::store_in_block(address, rank, words.begin(), caller);
}
inline void wait(const Mbarrier* barrier, int parity, CallSite caller = {}) {
    emulator::wait_for_mbarrier(barrier, parity, caller);
}

inline void cluster_barrier(CallSite caller = {}) {
    emulator::running_lane->site = caller;
    emulator::Machine& machine = emulator::machine();
    machine.meet(machine.cluster_barrier, machine.launch().threads * machine.launch().cluster,
                 "a cluster barrier");
}
inline void relaxed_cluster_barrier(CallSite caller = {}) { cluster_barrier(caller); }
inline void publish_to_async_units() {}

template <int registers>
void release_registers() {}
template <int registers>
void claim_registers() {}

#elif defined(WAVETILE_BACKEND_CUDA)

WAVETILE_DEVICE Word lds_address(const void* pointer) {
    return static_cast<Word>(__cvta_generic_to_shared(pointer));
}

/// True in one lane of the warp, always the same. The compiler knows that only one gets through.
WAVETILE_DEVICE bool elect_one() {
    Word is_elected = 0;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xFFFFFFFF; selp.b32 %0, 1, 0, p; }"
                 : "=r"(is_elected));
    return is_elected != 0;
}

WAVETILE_DEVICE void initialize(Mbarrier* barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(lds_address(barrier)),
                 "r"(arrivals)
                 : "memory");
}

/// After `initialize`, and before the barrier that lets other lanes, blocks and TMA use them.
WAVETILE_DEVICE void publish_mbarriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

WAVETILE_DEVICE void arrive(Mbarrier* barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(lds_address(barrier)) : "memory");
}

/// The phase will also wait for copies to deliver `bytes`.
WAVETILE_DEVICE void arrive_expecting(Mbarrier* barrier, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(lds_address(barrier)),
        "r"(bytes)
        : "memory");
}

/// Arrives at the same mbarrier of another block of the cluster.
WAVETILE_DEVICE void arrive_in_block(Mbarrier* barrier, int rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(lds_address(barrier)),
        "r"(rank)
        : "memory");
}

/// Stores at the same address in the LDS of another block of the cluster.
WAVETILE_DEVICE void store_in_block(void* address, int rank, const Array<Word, 4>& words) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "st.shared::cluster.v4.b32 [remote], {%2, %3, %4, %5}; }" ::"r"(lds_address(address)),
        "r"(rank), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
        : "memory");
}

/// Returns once the phase of this parity is over. A fresh mbarrier passes parity 1 at once.
WAVETILE_DEVICE void wait(const Mbarrier* barrier, int parity) {
    asm volatile(
        "{ .reg .pred over; retry: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
        "@!over bra retry; }" ::"r"(lds_address(barrier)),
        "r"(parity)
        : "memory");
}

WAVETILE_DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/// Half a microsecond faster, since it publishes nothing but what `publish_mbarriers` covers.
WAVETILE_DEVICE void relaxed_cluster_barrier() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

/// Makes this lane's LDS stores visible to `wgmma` and TMA. A barrier must follow.
WAVETILE_DEVICE void publish_to_async_units() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// The whole warpgroup shrinks, or grows, to this many registers a lane.
template <int registers>
WAVETILE_DEVICE void release_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(registers));
}
template <int registers>
WAVETILE_DEVICE void claim_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(registers));
}

#endif

}  // namespace wavetile::detail::arch
