// The tile scheduler covers every step of every tile once, however the work is shared.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "support/random.hpp"
#include "wavetile/op/plan/make_schedule.hpp"

namespace wavetile::test {
namespace {

using detail::Schedule;
using detail::Work;

void expect_exact_cover(const Schedule& schedule, const Array<int, 3>& tiles) {
    const auto number_of = [&](const detail::TilePosition& tile) {
        return (tile.batch * tiles[1] + tile.row) * tiles[2] + tile.column;
    };
    // For each tile, its items by slot.
    std::vector<std::map<int, Work>> items(static_cast<std::size_t>(tiles[0]) * tiles[1] *
                                           tiles[2]);
    std::set<int> slots;
    for (int item = 0; item < schedule.items(); ++item) {
        const Work work = schedule.work(item);
        if (work.is_empty()) continue;
        ASSERT_TRUE(is_within(work.tile.batch, tiles[0]) && is_within(work.tile.row, tiles[1]) &&
                    is_within(work.tile.column, tiles[2]));
        ASSERT_TRUE(items[number_of(work.tile)].emplace(work.slot, work).second);
        ASSERT_TRUE(work.slot < 0 ||
                    (work.slot < schedule.slots() && slots.insert(work.slot).second));
    }
    for (const auto& of_tile : items) {
        int step = 0;
        for (const auto& [slot, work] : of_tile) {
            ASSERT_EQ(work.first_step, std::exchange(step, work.end_step));
        }
        ASSERT_EQ(step, schedule.steps);
    }
    for (int shared = 0; shared < schedule.shared_tiles; ++shared) {
        const auto& of_tile =
            items[number_of(schedule.order.position(schedule.whole_tiles + shared))];
        ASSERT_EQ(schedule.first_slot(shared), of_tile.begin()->first);
        ASSERT_EQ(schedule.last_slot(shared),
                  of_tile.begin()->first + static_cast<int>(of_tile.size()) - 1);
    }
}

TEST(Schedule, CoversEveryStepOnce) {
    Random random(1);
    const auto pick = [&](int most) { return static_cast<int>(random.between(1, most)); };
    for (int trial = 0; trial < 300; ++trial) {
        SCOPED_TRACE(trial);
        const Array<int, 3> tiles{pick(3), pick(40), pick(14)};
        const Schedule whole = detail::make_schedule({.m = 1, .n = 1, .k = 1},
                                                     {tiles[0], tiles[1], tiles[2], pick(30)});
        expect_exact_cover(whole, tiles);
        expect_exact_cover(detail::with_split_k(whole, pick(40)), tiles);
        expect_exact_cover(detail::with_stream_k(whole, pick(140)), tiles);
    }
}

/// Which steps the workers take at each moment, if all are equally fast.
std::vector<std::set<int>> steps_by_moment(const Schedule& schedule) {
    std::vector<std::set<int>> moments(schedule.share_steps.divisor);
    std::set<std::pair<int, int>> taken;
    for (int worker = 0; worker < schedule.shares; ++worker) {
        int moment = 0;
        for (int item = worker; item < schedule.items(); item += schedule.shares) {
            const Work work = schedule.work(item);
            for (int turn = work.first_step; turn < work.end_step; ++turn) {
                const int step = schedule.reordered(work, turn);
                EXPECT_TRUE(is_within(step, schedule.steps));
                taken.emplace(work.tile.row, step);
                moments.at(moment++).insert(step);
            }
        }
    }
    EXPECT_EQ(std::ssize(taken), Long{schedule.shared_tiles} * schedule.steps);
    return moments;
}

TEST(Schedule, KeepsStreamKsWorkersInStep) {
    constexpr int workers = 66;
    for (int tiles = 1; tiles < workers; ++tiles) {
        for (const int steps : {7, 98, 784}) {
            SCOPED_TRACE(testing::Message() << tiles << " tiles of " << steps << " steps");
            const Schedule schedule = detail::with_stream_k(
                detail::make_schedule({.m = 1, .n = 1, .k = 1}, {1, tiles, 1, steps}), workers);
            const int whole_shares_per_tile = steps / schedule.share_steps.divisor;
            for (const std::set<int>& at_once : steps_by_moment(schedule)) {
                ASSERT_LE(std::ssize(at_once), whole_shares_per_tile + 2);
            }
        }
    }
}

/// Each die's items, in the order in which it is dealt their blocks.
std::vector<std::vector<int>> items_by_die(Target target, int compute_units, int dies, int blocks) {
    const auto order = detail::make_die_order({.demand = {.resident_blocks = 2}}, blocks,
                                              {.target = target, .compute_units = compute_units});
    std::vector<std::vector<int>> items(dies);
    for (int block = 0; block < blocks; ++block) {
        items[block % dies].push_back(order.item_of(block));
    }
    return items;
}

TEST(DieOrder, GivesEveryItemToOneBlock) {
    for (const int compute_units : {38, 76, 228, 304}) {
        for (int blocks = 1; blocks < 1400; blocks += 13) {
            std::vector<int> items = items_by_die(Target::gfx942, compute_units, 1, blocks).front();
            std::ranges::sort(items);
            for (int item = 0; item < blocks; ++item) {
                ASSERT_EQ(items[item], item) << blocks << " blocks";
            }
        }
    }
}

TEST(DieOrder, GivesEachDieRunsOfWhatItHoldsAtOnce) {
    const auto mi300x = items_by_die(Target::gfx942, 304, 8, 8 * 76 + 8 * 10 + 3);
    for (int turn = 0; turn < 76; ++turn) ASSERT_EQ(mi300x[2][turn], 2 * 76 + turn);
    for (int turn = 0; turn < 10; ++turn) ASSERT_EQ(mi300x[2][76 + turn], 8 * 76 + 2 * 10 + turn);
    EXPECT_EQ(mi300x[2].back(), 8 * 86 + 2);

    EXPECT_EQ(items_by_die(Target::gfx942, 228, 6, 1000)[1][5], 76 + 5);
    EXPECT_EQ(items_by_die(Target::gfx950, 256, 8, 1000)[1][5], 64 + 5);
    EXPECT_EQ(items_by_die(Target::gfx90a, 110, 8, 1000)[1][5], 8 * 5 + 1);
}

}  // namespace
}  // namespace wavetile::test
