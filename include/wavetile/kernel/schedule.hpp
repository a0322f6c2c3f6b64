// The tile scheduler: which tile, and which steps of its reduction, each item of work is.
#pragma once

#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::detail {

/// In tiles. With clusters, a tile is all of the cluster's.
struct TilePosition {
    int batch;
    int row;
    int column;
};

struct Work {
    TilePosition tile;
    int first_step;
    int end_step;
    /// Where the partial sums go in the workspace, or -1 if the reduction is whole.
    int slot;
    /// These two are the same for all items of a tile. See `Schedule::reordered`.
    int rotation = 0;
    bool is_reversed = false;

    WAVETILE_HOST_DEVICE constexpr bool is_empty() const {
        return slot >= 0 && end_step <= first_step;
    }

    /// The last parts may have no steps.
    WAVETILE_HOST_DEVICE constexpr Work part(int index, int parts) const {
        const int steps = ceil_div(end_step - first_step, parts);
        return {.tile = tile,
                .first_step = min(first_step + index * steps, end_step),
                .end_step = min(first_step + (index + 1) * steps, end_step),
                .slot = slot,
                .rotation = rotation,
                .is_reversed = is_reversed};
    }
};

/// Tiles are numbered down bands of a few rows, so that those in flight together share operands in
/// the L2 cache.
struct TileOrder {
    FastDivisor tiles_per_matrix{};
    FastDivisor tiles_per_band{};
    FastDivisor band_rows{};
    FastDivisor last_band_rows{};
    int full_bands;

    WAVETILE_HOST_DEVICE constexpr TilePosition position(int tile) const {
        int band = tiles_per_matrix.split_off(tile);
        int column = tiles_per_band.split_off(band);
        const int row =
            band < full_bands ? band_rows.split_off(column) : last_band_rows.split_off(column);
        return {.batch = tile, .row = band * band_rows.divisor + row, .column = column};
    }
};

/// A chip of several dies (XCDs) deals blocks out to them in turn, and each die has its own L2
/// cache. This gives a die runs of consecutive items, which share operands, in place of every
/// eighth one.
struct DieOrder {
    FastDivisor dies;
    /// A run for each die.
    FastDivisor blocks_per_round;
    int blocks;

    WAVETILE_HOST_DEVICE constexpr int item_of(int block) const {
        const int first = blocks_per_round.quotient(block) * blocks_per_round.divisor;
        // The last round's runs are shorter, and the few blocks that they leave over stay in place.
        const int run = dies.quotient(min(blocks_per_round.divisor, blocks - first));
        int turn = block - first;
        const int die = dies.split_off(turn);
        return turn < run ? first + die * run + turn : block;
    }
};

/// The first `whole_tiles` tiles are an item each. The steps of the others are laid end to end,
/// `tile_pitch` apart, and cut into equal shares. For split-K the pitch is a multiple of the share.
/// For stream-K it is not, so a share may run into a second tile, and is then two items.
///
/// Shares never wait for each other. Each leaves its sums in a slot, and `AddParts` adds a tile's
/// slots in order, so the result is the same on every run.
struct Schedule {
    TileOrder order;
    int steps = 0;
    int whole_tiles = 0;
    int shared_tiles = 0;
    int shares = 0;
    FastDivisor share_steps{};
    FastDivisor tile_pitch{};
    /// For split-K, the shared tiles and the shares of each.
    FastDivisor tiles_in_step{};
    int parts = 0;
    bool shares_straddle = false;
    /// Blocks or clusters. If they are fewer than the items, each takes every `workers`th.
    int workers = 0;
    /// Whether a worker's every second whole tile is reversed.
    bool alternates = false;
    /// For the staged kernel, which has a block for each item.
    DieOrder die_order{};
    /// See `begin_in_order`.
    bool joins_sibling = false;

    WAVETILE_HOST_DEVICE constexpr int items() const {
        return whole_tiles + shares * (shares_straddle ? 2 : 1);
    }
    WAVETILE_HOST_DEVICE constexpr int slots() const {
        return shares + (shares_straddle ? shared_tiles : 0);
    }

    WAVETILE_HOST_DEVICE constexpr Work work(int item) const {
        Work result{.tile = {}, .first_step = 0, .end_step = steps, .slot = -1};
        int tile = item;
        if (item >= whole_tiles) {
            const bool is_second_item = item - whole_tiles >= shares;
            int share = item - whole_tiles - (is_second_item ? shares : 0);
            // Neighbouring workers take the same steps of neighbouring tiles, and so the same
            // operands.
            const int tile_in_step = tiles_in_step.split_off(share);
            share += tile_in_step * parts;
            // The last shares may start past the end, and are then empty.
            const int first = min(share * share_steps.divisor, shared_tiles * tile_pitch.divisor);
            const int shared_tile = tile_pitch.quotient(first) + (is_second_item ? 1 : 0);
            const int within_tile = first - shared_tile * tile_pitch.divisor;
            result.first_step = max(within_tile, 0);
            result.end_step =
                shared_tile < shared_tiles ? min(within_tile + share_steps.divisor, steps) : 0;
            result.slot = slot_of(share, shared_tile);
            int tile_start = shared_tile * tile_pitch.divisor;
            result.rotation = share_steps.split_off(tile_start);
            tile = whole_tiles + shared_tile;
        }
        result.tile = order.position(tile);
        return result;
    }

    /// A tile's steps may be taken in any order, and this one suits the cache.
    ///
    /// A reversed tile starts on the operands that the round before it read last. Stream-K's shares
    /// start at a different step in each tile. Rotated, they are all a whole number of shares
    /// apart, so many read the same operands at the same time.
    WAVETILE_HOST_DEVICE constexpr int reordered(const Work& work, int step) const {
        if (work.is_reversed) return max(steps - 1 - step, 0);
        step += work.rotation;
        return step < steps ? step : step - steps;
    }

    /// A shared tile's slots are consecutive.
    WAVETILE_HOST_DEVICE constexpr int first_slot(int shared_tile) const {
        return slot_of(share_steps.quotient(shared_tile * tile_pitch.divisor), shared_tile);
    }
    WAVETILE_HOST_DEVICE constexpr int last_slot(int shared_tile) const {
        return slot_of(share_steps.quotient(shared_tile * tile_pitch.divisor + steps - 1),
                       shared_tile);
    }

private:
    WAVETILE_HOST_DEVICE constexpr int slot_of(int share, int shared_tile) const {
        return share + (shares_straddle ? shared_tile : 0);
    }
};

}  // namespace wavetile::detail
