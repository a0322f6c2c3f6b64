// Adds up the sums of a cluster's blocks, which have each taken a part of one tile's depth. They go
// straight from one block's registers to another's LDS, so it takes no workspace and no further
// launch.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/kernel/async/cluster_work.hpp"

namespace wavetile::detail {

/// Each block keeps the rows of an equal share of the waves. It receives them where its stages
/// were, so a cluster can have only one item of work.
template <class Sums, GemmInstance instance>
class DepthExchange {
public:
    /// The consumer waves call it after their last step. In those for which it returns true, `sums`
    /// is now over the whole depth.
    WAVETILE_DEVICE static bool add_up(Sums& sums, int wave, Byte* stages) {
        const int own_part = Place::depth_part();
        const int keeper = wave / kept_waves;
        // Every block is done with its stages.
        arch::relaxed_cluster_barrier();
        if (own_part != keeper) {
            const int sender = own_part > keeper ? own_part - 1 : own_part;
            for_each_parcel(sums, stages, wave, sender, [&](Block& block, Sum* parcel) {
                arch::store_in_block(parcel, Place::rank_with(keeper),
                                     bit_cast<Array<Word, 4>>(block));
            });
        }
        arch::cluster_barrier();
        if (own_part != keeper) return false;

        WAVETILE_NO_UNROLL
        for (int sender = 0; sender < instance.depth_parts - 1; ++sender) {
            for_each_parcel(sums, stages, wave, sender, [](Block& block, const Sum* parcel) {
                const auto received = arch::load<arch::Space::lds, Block::size()>(parcel);
                WAVETILE_UNROLL
                for (int i = 0; i < Block::size(); ++i) block[i] += received.get(i);
            });
        }
        return true;
    }

    /// The block's other waves call this in its place.
    WAVETILE_DEVICE static void stand_by() {
        arch::relaxed_cluster_barrier();
        arch::cluster_barrier();
    }

private:
    using Place = ClusterPlace<instance>;
    using Sum = typename Sums::Sum;
    using Block = Array<Sum, 4>;
    static constexpr int kept_waves = instance.waves_m / instance.depth_parts;
    static constexpr int blocks = Sums::blocks_down * Sums::blocks_across;

    /// Calls `visit(block, address)` on the lane's sums. Neighbouring lanes' are side by side.
    WAVETILE_DEVICE static void for_each_parcel(Sums& sums, Byte* stages, int wave, int sender,
                                                auto visit) {
        const int first = (sender * kept_waves + wave % kept_waves) * blocks * arch::warp_size +
                          arch::lane_index<arch::warp_size>();
        WAVETILE_UNROLL
        for (int i = 0; i < blocks; ++i) {
            visit(sums.blocks[i / Sums::blocks_across][i % Sums::blocks_across],
                  reinterpret_cast<Sum*>(stages) + (first + i * arch::warp_size) * Block::size());
        }
    }
};

}  // namespace wavetile::detail
