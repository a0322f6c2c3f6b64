// A ring of LDS stages between a producer that fills them and consumers that multiply from them.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"

namespace wavetile::detail {

/// One lane's position in the ring; all go round in the same order. Each stage has two mbarriers:
/// consumers wait for `full`, and producers for `empty`. `sharers` blocks of a cluster fill each
/// other's stages.
template <int stages, int stage_bytes, int sharers>
class StageRing {
public:
    /// `memory` must be aligned to 1024 bytes, where the swizzle's pattern begins. The sharers'
    /// ranks start at `first_sharer`.
    WAVETILE_DEVICE StageRing(Byte* memory, arch::Mbarrier* barriers, int first_sharer)
        : memory_(memory), full_(barriers), empty_(full_ + stages), first_sharer_(first_sharer) {}

    /// All lanes of the cluster call it, before anything else.
    WAVETILE_DEVICE void initialize(int producers, int consumer_waves) const {
        if (arch::thread_index() < stages) {
            arch::initialize(full_ + arch::thread_index(), producers);
            // A multicast overwrites the stage in every block, so all must have let go of it.
            arch::initialize(empty_ + arch::thread_index(), consumer_waves * sharers);
            arch::publish_mbarriers();
        }
        if constexpr (sharers > 1) {
            arch::relaxed_cluster_barrier();
        } else {
            arch::block_barrier();
        }
    }

    WAVETILE_DEVICE int stage() const { return stage_; }
    WAVETILE_DEVICE int offset() const { return stage_ * stage_bytes; }
    WAVETILE_DEVICE Byte* memory() const { return memory_ + offset(); }
    WAVETILE_DEVICE arch::Mbarrier* full_barrier() const { return full_ + stage_; }

    WAVETILE_DEVICE void wait_until_empty() const { arch::wait(empty_ + stage_, lap_parity_ ^ 1); }
    WAVETILE_DEVICE void wait_until_full() const { arch::wait(full_ + stage_, lap_parity_); }

    /// Every lane of a consumer wave calls it, once the wave is done with that stage.
    WAVETILE_DEVICE void release(int stage) const {
        if constexpr (sharers > 1) {
            const int lane = arch::lane_index<arch::warp_size>();
            if (lane < sharers) arch::arrive_in_block(empty_ + stage, first_sharer_ + lane);
        } else {
            if (arch::elect_one()) arch::arrive(empty_ + stage);
        }
    }

    WAVETILE_DEVICE void advance() {
        if (++stage_ == stages) {
            stage_ = 0;
            lap_parity_ ^= 1;
        }
    }

private:
    Byte* memory_;
    arch::Mbarrier* full_;
    arch::Mbarrier* empty_;
    int first_sharer_;
    int stage_ = 0;
    int lap_parity_ = 0;
};

}  // namespace wavetile::detail
