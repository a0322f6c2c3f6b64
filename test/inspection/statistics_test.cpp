// The emulator's counts, against figures that were worked out from the models on paper.
#include "support/probe.hpp"
#include "wavetile/arch/buffer.hpp"
#include "wavetile/arch/matrix_instruction.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/arch/wgmma.hpp"
#include "wavetile/inspection.hpp"

namespace wavetile::test {
namespace {

class Counts : public testing::Test {
protected:
    Statistics statistics_of(const LaneBody& body, int blocks = 1) {
        require(run_lanes(body, blocks));
        return counting.take_statistics();
    }

    /// Of one wave's instruction, in which the lanes that get a negative offset take no part.
    template <int width>
    Long conflicts(Traffic traffic, const std::function<int(int)>& offset_of) {
        const Statistics statistics = statistics_of([&](Byte* lds) {
            const int lane = arch::thread_index();
            if (lane >= lanes || offset_of(lane) < 0) return;
            if (traffic == Traffic::lds_load) {
                arch::load<arch::Space::lds, width>(lds + offset_of(lane));
            } else {
                arch::store<arch::Space::lds>(lds + offset_of(lane), Vector<Byte, width>{});
            }
        });
        EXPECT_EQ(statistics.total(traffic).instructions, 1);
        return statistics.total(traffic).bank_conflicts;
    }

    /// Between two lanes that use different words of the same banks.
    template <int width>
    bool share_a_phase(Traffic traffic, int one, int other) {
        return conflicts<width>(traffic, [&](int lane) {
                   return lane == one ? 0 : lane == other ? 256 : -1;
               }) == 1;
    }

    Inspection counting = require(Inspection::start({.checks = false, .counts = true}));
    const int lanes = facts_of(device().target).wave_size;
    const bool has_64_banks = device().target == Target::gfx950;
    const bool is_amd = facts_of(device().target).vendor == Vendor::amd;
};

TEST_F(Counts, BankConflictsGrowWithTheStride) {
    const int phases = lanes / 32;
    for (const Traffic traffic : {Traffic::lds_load, Traffic::lds_store}) {
        EXPECT_EQ(conflicts<4>(traffic, [](int lane) { return 4 * lane; }), 0);
        EXPECT_EQ(conflicts<4>(traffic, [](int lane) { return 8 * lane; }), phases);
        EXPECT_EQ(conflicts<4>(traffic, [](int lane) { return 128 * lane; }), 31 * phases);
        EXPECT_EQ(conflicts<4>(traffic, [](int lane) { return 132 * lane; }), 0);
        const int halving = has_64_banks && traffic == Traffic::lds_load ? 2 : 1;
        EXPECT_EQ(conflicts<8>(traffic, [](int lane) { return 16 * lane; }), 2 * phases / halving);
        EXPECT_EQ(conflicts<16>(traffic, [](int lane) { return 16 * lane; }), 0);
        EXPECT_EQ(conflicts<16>(traffic, [](int lane) { return 128 * lane; }),
                  7 * 4 * phases / halving);
    }
}

TEST_F(Counts, LanesThatShareAWordDoNotConflict) {
    EXPECT_EQ(conflicts<4>(Traffic::lds_load, [](int) { return 256; }), 0);
    EXPECT_EQ(conflicts<1>(Traffic::lds_load, [](int lane) { return lane; }), 0);
    EXPECT_EQ(conflicts<2>(Traffic::lds_load, [](int lane) { return lane % 2 * 130; }), lanes / 32);
}

TEST_F(Counts, PhasesAreThoseOfTheVendor) {
    const auto partners = [&](int lane, auto shares) {
        std::vector<int> found;
        for (int other = 0; other < lanes; ++other) {
            if (other == lane || shares(lane, other)) found.push_back(other);
        }
        return found;
    };
    const auto wide_read = [&](int one, int other) {
        return share_a_phase<16>(Traffic::lds_load, one, other);
    };
    const auto wide_write = [&](int one, int other) {
        return share_a_phase<16>(Traffic::lds_store, one, other);
    };
    using testing::ElementsAre;
    EXPECT_THAT(partners(9, wide_write), ElementsAre(8, 9, 10, 11, 12, 13, 14, 15));
    EXPECT_TRUE(share_a_phase<8>(Traffic::lds_load, 0, 15));
    EXPECT_EQ(share_a_phase<8>(Traffic::lds_load, 15, 16), has_64_banks);
    EXPECT_FALSE(share_a_phase<8>(Traffic::lds_store, 15, 16));
    if (has_64_banks) {
        EXPECT_THAT(partners(0, wide_read),
                    ElementsAre(0, 1, 2, 3, 12, 13, 14, 15, 20, 21, 22, 23, 24, 25, 26, 27));
        EXPECT_THAT(partners(36, wide_read),
                    ElementsAre(36, 37, 38, 39, 40, 41, 42, 43, 48, 49, 50, 51, 60, 61, 62, 63));
    } else if (is_amd) {
        EXPECT_THAT(partners(0, wide_read), ElementsAre(0, 1, 2, 3, 20, 21, 22, 23));
        EXPECT_THAT(partners(4, wide_read), ElementsAre(4, 5, 6, 7, 16, 17, 18, 19));
        if (lanes == 64) {
            EXPECT_THAT(partners(40, wide_read), ElementsAre(40, 41, 42, 43, 60, 61, 62, 63));
        }
    } else {
        EXPECT_THAT(partners(0, wide_read), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    }
}

TEST_F(Counts, CoalescingIsTheShareOfEachSectorThatIsUsed) {
    const DeviceVector<int> input(128 * 16);
    const auto with_stride = [&](int stride) {
        return statistics_of([&](Byte*) {
                   arch::load<arch::Space::global, 1>(input.data() + arch::thread_index() * stride);
               })
            .total(Traffic::global_load)
            .coalescing();
    };
    EXPECT_EQ(with_stride(1), 1);
    EXPECT_EQ(with_stride(2), 0.5);
    EXPECT_EQ(with_stride(16), is_amd ? 4.0 / 64 : 4.0 / 32);
}

TEST_F(Counts, AMaskedLaneStaysInStepWithItsWave) {
    const DeviceVector<int> input(2 * 128);
    int line = 0;
    const Statistics statistics = statistics_of([&](Byte*) {
        const int thread = arch::thread_index();
        for (int turn = 0; turn < 2; ++turn) {
            const Word offset =
                thread % 2 == turn ? arch::masked_offset : 4 * (128 * turn + thread);
            line = __LINE__ + 1;
            arch::buffer_load<1, int>(arch::BufferBase(input.data()), offset);
        }
    });
    ASSERT_EQ(statistics.accesses.size(), 1U);
    const AccessStatistics& loads = statistics.accesses.front();
    EXPECT_EQ(loads.file, __FILE__);
    EXPECT_EQ(loads.line, line);
    EXPECT_EQ(loads.width, 4);
    EXPECT_EQ(loads.counts.instructions, 2 * 128 / lanes);
    EXPECT_EQ(loads.counts.bytes, 4 * 128);
    EXPECT_EQ(loads.counts.coalescing(), 0.5);
}

TEST_F(Counts, MultipliesAndBarriersAddUpOverBlocks) {
    const auto multiply = []<class Instruction>(Instruction) {
        typename Instruction::Sums sums{};
        for (int step = 0; step < 3; ++step) Instruction::run(sums, {}, {});
    };
    const Statistics statistics = statistics_of(
        [&](Byte*) {
            with_matrix_instruction(multiply);
            arch::block_barrier();
            arch::wave_barrier();
        },
        7);
    EXPECT_EQ(statistics.launches, 1);
    EXPECT_EQ(statistics.blocks, 7);
    EXPECT_EQ(statistics.barriers, 7);
    ASSERT_EQ(statistics.multiplies.size(), 1U);
    const MultiplyStatistics& multiplies = statistics.multiplies.front();
    const auto [name, multiply_adds] = lanes == 64 ? std::pair("mfma f16 32x32x8", 32 * 32 * 8)
                                       : is_amd    ? std::pair("wmma f16 16x16x16", 16 * 16 * 16)
                                                   : std::pair("mma.sync f16 16x8x16", 16 * 8 * 16);
    EXPECT_EQ(multiplies.instruction, name);
    EXPECT_EQ(multiplies.count, 7 * 3 * 128 / lanes);
    EXPECT_EQ(multiplies.flops, multiplies.count * 2 * multiply_adds);
    EXPECT_EQ(counting.take_statistics().launches, 0);
}

TEST_F(Counts, HoppersUnitsCountWholeTiles) {
    if (device().target != Target::sm_90a) GTEST_SKIP() << "these instructions are Hopper's";
    const DeviceVector<int> row(32);
    const detail::TensorMap map = row_map(row.data());
    const Statistics statistics = statistics_of([&](Byte* lds) {
        arch::WgmmaSums<f16, 32> sums{};
        const auto tile = arch::wgmma_descriptor(lds, 0);
        arch::wgmma<f16, 32, false, false>(sums, tile, tile, false);
        arch::wgmma_commit();
        arch::wgmma_wait<0>();
        if (arch::thread_index() != 0) return;
        // Half of the box lies outside the tensor.
        arch::store_box(lds, map, detail::BoxMode::tiled_3d, {16});
        arch::wait_until_stores_have_read<0>();
    });
    ASSERT_EQ(statistics.multiplies.size(), 1U);
    EXPECT_EQ(statistics.multiplies.front().instruction, "wgmma f16 64x32x16");
    EXPECT_EQ(statistics.multiplies.front().count, 1);
    EXPECT_EQ(statistics.total(Traffic::global_store).bytes, 64);
    EXPECT_EQ(statistics.total(Traffic::lds_load).bytes, (64 + 32) * 32 + 128);
}

}  // namespace
}  // namespace wavetile::test
