// Each check finds a planted bug and says where it is, and passes the same kernel once it is
// mended.
#include <atomic>
#include <optional>
#include <string>

#include "support/probe.hpp"
#include "wavetile/arch/buffer.hpp"
#include "wavetile/arch/lane_exchange.hpp"
#include "wavetile/arch/matrix_instruction.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/arch/warp_lds.hpp"
#include "wavetile/arch/wgmma.hpp"
#include "wavetile/inspection.hpp"
#include "wavetile/tile/multiply.hpp"
#include "wavetile/tile/operand_tile.hpp"

namespace wavetile::test {
namespace {

using arch::Space;
using arch::thread_index;
using testing::HasSubstr;

/// Remembers the line of a call that it is passed to.
class Mark {
public:
    CallSite here(CallSite site = {}) {
        line_ = site.line;
        return site;
    }
    std::string text() const { return __FILE__ ":" + std::to_string(line_); }

private:
    std::atomic<int> line_ = 0;
};

template <Space space>
int read(const void* memory, int index, CallSite caller = {}) {
    return arch::load<space, 1>(static_cast<const int*>(memory) + index, caller).get(0);
}

template <Space space>
void write(void* memory, int index, CallSite caller = {}) {
    arch::store<space>(static_cast<int*>(memory) + index, Vector<int, 1>{}, caller);
}

class Checks : public testing::Test {
protected:
    /// The start of a report about the line that `bug` marks.
    std::string at_bug(int thread, int block = 0) const {
        return "the emulator found a fault: " + bug.text() + ": " + lane(thread, block) + ": ";
    }

    std::string lane(int thread, int block = 0) const {
        return "block " + std::to_string(block) + ", wave " + std::to_string(thread / wave_size) +
               ", lane " + std::to_string(thread % wave_size);
    }

    /// Runs `body(lds, has_bug)` both ways, and gives the report.
    template <int cluster = 1>
    static std::string report_on(const std::function<void(Byte*, bool)>& body,
                                 int blocks = cluster) {
        const LaneBody mended = [&](Byte* lds) { body(lds, false); };
        const LaneBody faulty = [&](Byte* lds) { body(lds, true); };
        EXPECT_TRUE(is_ok(launch<Probe<cluster>>(&mended, blocks)));
        return launch<Probe<cluster>>(&faulty, blocks).message();
    }

    std::optional<Inspection> inspection = require(Inspection::start());
    const int wave_size = facts_of(device().target).wave_size;
    Mark bug;
    Mark other;
};

TEST_F(Checks, AStorePastABuffersEnd) {
    const DeviceVector<int> output(300);
    const std::string report = report_on(
        [&](Byte*, bool has_bug) {
            const int index = arch::block_index() * 128 + thread_index();
            if (index < 300 + int{has_bug}) write<Space::global>(output.data(), index, bug.here());
        },
        3);
    EXPECT_EQ(report, at_bug(44, 2) +
                          "out of bounds: it writes 4 bytes at offset 1200 of the nearest device "
                          "buffer, which has 1200");
}

TEST_F(Checks, AVectorThatStraddlesABuffersEnd) {
    const DeviceVector<int> input(6);
    const std::string report = report_on([&](Byte*, bool has_bug) {
        const Word offset = thread_index() == 1 && has_bug ? 16 : arch::masked_offset;
        arch::buffer_load<4, int>(arch::BufferBase(input.data()), offset, bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(1) + "out of bounds: it reads 16 bytes at offset 16 "));
}

TEST_F(Checks, ANullPointerIsReportedAndNotFollowed) {
    const Status status =
        run_lanes([&](Byte*) { read<Space::global>(nullptr, 0, bug.here()); }, 50);
    EXPECT_EQ(status.message(),
              at_bug(0) + "out of bounds: it reads 4 bytes at 0, which is in no device buffer");
}

TEST_F(Checks, AReleasedBuffer) {
    const int* released = DeviceVector<int>(64).data();
    EXPECT_THAT(run_lanes([&](Byte*) { read<Space::global>(released, 0); }).message(),
                HasSubstr("out of bounds"));
}

TEST_F(Checks, HostMemoryMustBeAllowed) {
    std::vector<int> host(128, 1);
    const auto clear = [&](Byte*) { write<Space::global>(host.data(), thread_index()); };
    EXPECT_THAT(run_lanes(clear).message(), HasSubstr("out of bounds"));
    inspection->allow(host.data(), host.size() * sizeof(int));
    EXPECT_TRUE(is_ok(run_lanes(clear)));
    EXPECT_THAT(host, testing::Each(0));
}

TEST_F(Checks, AStorePastTheEndOfLds) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        write<Space::lds>(lds, Probe<>::lds_bytes / 4 - 128 + thread_index() + int{has_bug},
                          bug.here());
    });
    EXPECT_EQ(
        report,
        at_bug(127) +
            "out of bounds: an LDS access of 4 bytes at 16384 is outside the block's 16384 bytes");
}

TEST_F(Checks, AReadOfUnwrittenLds) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() != 70 || !has_bug) write<Space::lds>(lds, thread_index());
        arch::block_barrier();
        if (thread_index() == 5) arch::load<Space::lds, 16>(lds + 272, bug.here());
    });
    EXPECT_EQ(report,
              at_bug(5) + "unwritten LDS: it reads LDS at 280, which nothing has written yet");
}

TEST_F(Checks, EachBlockStartsWithUnwrittenLds) {
    const Status status = run_lanes(
        [&](Byte* lds) {
            if (arch::block_index() < 9) write<Space::lds>(lds, thread_index());
            read<Space::lds>(lds, thread_index(), bug.here());
        },
        10);
    EXPECT_THAT(status.message(), HasSubstr(at_bug(0, 9) + "unwritten LDS"));
}

TEST_F(Checks, AStoreThroughAPlainPointerCountsAsWritten) {
    EXPECT_TRUE(is_ok(run_lanes([](Byte* lds) {
        lds[4 * thread_index()] = 1;
        read<Space::lds>(lds, thread_index());
    })));
}

// The schedule gives the next four the right values, so no test of results would find them.

TEST_F(Checks, AReadThatRacesWithAWrite) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() == 3) write<Space::lds>(lds, 2, other.here());
        if (!has_bug) arch::block_barrier();
        if (thread_index() == 100) read<Space::lds>(lds, 2, bug.here());
    });
    EXPECT_EQ(report, at_bug(100) + "race: it reads LDS at 8, which " + lane(3) + " wrote at " +
                          other.text() + ", with no barrier in between");
}

TEST_F(Checks, AWriteThatRacesWithARead) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        write<Space::lds>(lds, thread_index());
        arch::block_barrier();
        if (thread_index() == 126) read<Space::lds>(lds, 1, other.here());
        has_bug ? arch::wave_barrier() : arch::block_barrier();
        write<Space::lds>(lds, thread_index(), bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(1) + "race: it writes LDS at 4, which " + lane(126) +
                                  " read at " + other.text()));
}

TEST_F(Checks, ALaneExchangeIsNoBarrier) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() == 0) write<Space::lds>(lds, 0);
        arch::exchange(Array<Word, 1>{}, 1);
        if (!has_bug) arch::wave_barrier();
        if (thread_index() == 1) read<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(1) + "race: it reads LDS at 0"));
}

TEST_F(Checks, ARaceWithinAWave) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() == 0) write<Space::lds>(lds, 0);
        if (!has_bug) arch::wave_barrier();
        if (thread_index() == 1) read<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_THAT(report,
                HasSubstr(at_bug(1) + "race: it reads LDS at 0, which " + lane(0) + " wrote"));
}

TEST_F(Checks, TwoWritesRaceOnlyIfTheyShareAByte) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() % 64 != 0) return;
        arch::store<Space::lds>(lds + (has_bug ? 0 : thread_index() / 64), Vector<Byte, 1>{},
                                bug.here());
    });
    EXPECT_THAT(report,
                HasSubstr(at_bug(64) + "race: it writes LDS at 0, which " + lane(0) + " wrote"));
}

TEST_F(Checks, TilePrimitivesNameTheirCallersLine) {
    int line = 0;
    const auto multiply = [&]<class Instruction>(Instruction) {
        return run_lanes([&](Byte* lds) {
            SumTile<Instruction, 32, 32> sums{};
            const OperandTile<f16, 32, 32> tile(lds);
            line = __LINE__ + 1;
            multiply_add(sums, tile, tile);
        });
    };
    const Status status = with_matrix_instruction(multiply);
    EXPECT_THAT(status.message(), HasSubstr(__FILE__ ":" + std::to_string(line) + ": " + lane(0) +
                                            ": unwritten LDS"));
}

TEST_F(Checks, ABarrierThatALaneEndsWithoutReaching) {
    const std::string report = report_on([&](Byte*, bool has_bug) {
        if (thread_index() != 77 || !has_bug) arch::block_barrier(bug.here());
    });
    EXPECT_EQ(report, at_bug(0) + "divergence: it waits for ever at a block barrier, which " +
                          lane(77) + " ended without reaching");
}

TEST_F(Checks, WavesMayReachABarrierFromTwoLinesButLanesMayNot) {
    const std::string report = report_on([&](Byte*, bool has_bug) {
        if (thread_index() < (has_bug ? 127 : 64)) {
            arch::block_barrier(other.here());
        } else {
            arch::block_barrier(bug.here());
        }
    });
    EXPECT_EQ(report,
              at_bug(127) +
                  "divergence: it is at a block barrier here, but lane 0 of its wave is at " +
                  other.text());
}

TEST_F(Checks, TwoBarriersThatWaitForEachOther) {
    const std::string report = report_on([&](Byte*, bool has_bug) {
        if (thread_index() == 9 || !has_bug) arch::wave_barrier(other.here());
        arch::block_barrier(bug.here());
    });
    EXPECT_EQ(report, at_bug(0) + "deadlock: it waits for ever at a block barrier, while " +
                          lane(9) + " waits at a wave barrier at " + other.text());
}

TEST_F(Checks, ALoopThatPollsMemory) {
    const DeviceVector<int> flag(1);
    const Status status = run_lanes([&](Byte*) {
        while (read<Space::global>(flag.data(), 0, bug.here()) != 0) {
        }
    });
    EXPECT_THAT(status.message(), HasSubstr(at_bug(0) + "deadlock: it has read one address"));
}

TEST_F(Checks, LastOnlyAsLongAsTheInspection) {
    const auto read_unwritten = [](Byte* lds) { read<Space::lds>(lds, 0); };
    EXPECT_TRUE(fails_with(Inspection::start().status(), StatusCode::invalid_argument,
                           "another inspection"));
    EXPECT_TRUE(fails_with(run_lanes(read_unwritten), StatusCode::runtime_error, "unwritten"));
    inspection.reset();
    EXPECT_TRUE(is_ok(run_lanes(read_unwritten)));
    inspection = require(Inspection::start({.checks = false, .counts = true}));
    EXPECT_TRUE(is_ok(run_lanes(read_unwritten)));
}

class HopperChecks : public Checks {
protected:
    void SetUp() override {
        if (device().target != Target::sm_90a) GTEST_SKIP() << "these instructions are Hopper's";
    }

    static arch::Mbarrier* mbarrier_in(Byte* lds) {
        return reinterpret_cast<arch::Mbarrier*>(lds + 12288);
    }

    static arch::Mbarrier* prepare_mbarrier(Byte* lds, int arrivals) {
        if (thread_index() == 0) arch::initialize(mbarrier_in(lds), arrivals);
        arch::cluster_barrier();
        return mbarrier_in(lds);
    }

    using Sums = arch::WgmmaSums<f16, 32>;

    static void start_multiply(Sums& sums, Byte* lds, CallSite caller) {
        for (int i = thread_index(); i < 2048; i += 128) write<Space::lds>(lds, i);
        arch::block_barrier();
        const auto tile = arch::wgmma_descriptor(lds, 0);
        arch::wgmma<f16, 32, false, false>(sums, tile, tile, true, caller);
        arch::wgmma_commit();
    }

    static constexpr auto tiled = detail::BoxMode::tiled_3d;
    const DeviceVector<int> row{32};
    const detail::TensorMap map = row_map(row.data());
};

TEST_F(HopperChecks, ACopyReadBeforeItsWait) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() != 2) return;
        arch::start_copy_to_lds(lds, row.data(), true, other.here());
        if (!has_bug) arch::wait_for_copies_to_lds();
        read<Space::lds>(lds, 1, bug.here());
        arch::wait_for_copies_to_lds();
    });
    EXPECT_EQ(report, at_bug(2) + "missing wait: it reads LDS at 4, which the cp.async that " +
                          lane(2) + " started at " + other.text() + " may still be writing");
}

TEST_F(HopperChecks, ABarrierMustFollowACopysWaitAndNotLeadIt) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() == 127) arch::start_copy_to_lds(lds, row.data(), true);
        if (!has_bug) arch::wait_for_copies_to_lds();
        arch::block_barrier();
        arch::wait_for_copies_to_lds();
        if (thread_index() == 0) read<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_THAT(report,
                HasSubstr(at_bug(0) + "race: it reads LDS at 0, which " + lane(127) + " wrote"));
}

TEST_F(HopperChecks, ABoxReadByAWaveThatDidNotWait) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 1);
        if (thread_index() == 127) {
            arch::arrive_expecting(barrier, 128);
            arch::load_box<1>(lds, map, tiled, {}, barrier, 0, other.here());
        }
        if (thread_index() >= 32 || !has_bug) arch::wait(barrier, 0);
        if (thread_index() == 4) read<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_EQ(report, at_bug(4) + "missing wait: it reads LDS at 0, which the TMA that " +
                          lane(127) + " started at " + other.text() + " may still be writing");
}

TEST_F(HopperChecks, AnMbarrierThatExpectsTooFewBytes) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 1);
        if (thread_index() != 0) return;
        arch::arrive_expecting(barrier, has_bug ? 128 : 256);
        for (const int offset : {0, 128}) arch::load_box<1>(lds + offset, map, tiled, {}, barrier);
        arch::wait(barrier, 0);
        read<Space::lds>(lds, 0);
        read<Space::lds>(lds, 32, bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(0) + "missing wait: it reads LDS at 128"));
}

TEST_F(HopperChecks, AMulticastOverLdsThatAnotherBlockStillReads) {
    const std::string report = report_on<2>([&](Byte* lds, bool has_bug) {
        if (thread_index() == 0) write<Space::lds>(lds, 0);
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 1);
        if (thread_index() == 0) arch::arrive_expecting(barrier, 128);
        if (thread_index() == 6 && arch::block_index() == 1) read<Space::lds>(lds, 0, other.here());
        has_bug ? arch::block_barrier() : arch::cluster_barrier();
        if (thread_index() == 0 && arch::block_index() == 0) {
            arch::load_box<2>(lds, map, tiled, {}, barrier, 0, bug.here());
        }
        arch::wait(barrier, 0);
    });
    EXPECT_THAT(report, HasSubstr(at_bug(0) + "race: its TMA writes block 1's LDS at 0, which " +
                                  lane(6, 1) + " read at " + other.text()));
}

TEST_F(HopperChecks, LdsChangedUnderAStore) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        write<Space::lds>(lds, thread_index());
        arch::block_barrier();
        if (thread_index() != 0) return;
        arch::store_box(lds, map, tiled, {}, other.here());
        has_bug ? arch::wait_until_stores_have_read<1>() : arch::wait_until_stores_have_read<0>();
        write<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_THAT(report,
                HasSubstr(at_bug(0) + "missing wait: it writes LDS at 0, which the TMA that " +
                          lane(0) + " started at " + other.text() + " may still be reading"));
}

TEST_F(HopperChecks, ATensorMapThatIsLargerThanItsBuffer) {
    const detail::TensorMap too_large = row_map(row.data(), 2);
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 1);
        if (thread_index() != 0) return;
        arch::arrive_expecting(barrier, 128);
        arch::load_box<1>(lds, has_bug ? too_large : map, tiled, {0, 1}, barrier, 0, bug.here());
        arch::wait(barrier, 0);
    });
    EXPECT_THAT(report, HasSubstr(at_bug(0) + "out of bounds: it reads 16 bytes at offset 128 "));
}

TEST_F(HopperChecks, AnOperandChangedUnderAnotherWavesMultiply) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        Sums sums{};
        start_multiply(sums, lds, other.here());
        if (!has_bug) arch::wgmma_wait<0>();
        arch::block_barrier();
        arch::wgmma_wait<0>();
        // Only the last wave's rows of A are this far in.
        if (thread_index() == 0) write<Space::lds>(lds, 48 * 32, bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(0)));
    EXPECT_THAT(report, HasSubstr("it writes LDS at 6144, which "));
    EXPECT_THAT(report, HasSubstr("block 0, wave 3"));
    EXPECT_THAT(report, HasSubstr(other.text()));
}

TEST_F(HopperChecks, ASumStoredBeforeItsWait) {
    const DeviceVector<float> output(1);
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        Sums sums{};
        sums[1][2] = 3;
        start_multiply(sums, lds, other.here());
        has_bug ? arch::wgmma_wait<1>() : arch::wgmma_wait<0>();
        const float result = 1 - 2 * sums[1][2];
        arch::wgmma_wait<0>();
        if (thread_index() == 40) {
            arch::store<Space::global>(output.data(), bit_cast<Vector<float, 1>>(result),
                                       bug.here());
        }
    });
    EXPECT_EQ(report, at_bug(40) +
                          "missing wait: it stores a sum that it read before the wait for its "
                          "wgmma; the latest started at " +
                          other.text());
    EXPECT_EQ(output.download()[0], -5);
}

TEST_F(HopperChecks, ASumChangedBeforeItsWait) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        Sums sums{};
        start_multiply(sums, lds, other.here());
        if (thread_index() == 40 && has_bug) sums[1][2] += 1;
        arch::wgmma_wait<0>(bug.here());
    });
    EXPECT_EQ(report,
              at_bug(40) +
                  "missing wait: before this wait it changed sum 6 of the wgmma that started at " +
                  other.text());
}

TEST_F(HopperChecks, AMultiplyThatIsNeverAwaited) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        Sums sums{};
        start_multiply(sums, lds, bug.here());
        if (!has_bug) arch::wgmma_wait<0>();
    });
    EXPECT_THAT(report, HasSubstr(bug.text()));
    EXPECT_THAT(report, HasSubstr("missing wait: it ended without waiting"));
}

TEST_F(HopperChecks, AnMbarrierUsedWithNoBarrierAfterItsInitialisation) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        if (thread_index() == 0) arch::initialize(mbarrier_in(lds), 1, other.here());
        if (!has_bug) arch::block_barrier();
        if (thread_index() == 33) arch::arrive(mbarrier_in(lds), bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(33) + "race: it reads LDS at 12288, which " + lane(0) +
                                  " wrote at " + other.text()));
}

TEST_F(HopperChecks, AnArrivalSpeaksOnlyForWhatCameBeforeIt) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 1);
        if (thread_index() == 64) {
            write<Space::lds>(lds, 0);
            arch::arrive(barrier);
            if (has_bug) write<Space::lds>(lds, 0, other.here());
        }
        arch::wait(barrier, 0);
        if (thread_index() == 0) read<Space::lds>(lds, 0, bug.here());
    });
    EXPECT_THAT(report, HasSubstr(at_bug(0) + "race: it reads LDS at 0, which " + lane(64) +
                                  " wrote at " + other.text()));
}

TEST_F(HopperChecks, ADeadlockNamesTheMbarrierAndNotTheLanesThatItHoldsUp) {
    const std::string report = report_on([&](Byte* lds, bool has_bug) {
        arch::Mbarrier* barrier = prepare_mbarrier(lds, 3);
        if (thread_index() < (has_bug ? 2 : 3)) arch::arrive(barrier);
        if (thread_index() == 50) arch::wait(barrier, 0, bug.here());
        arch::block_barrier();
    });
    EXPECT_EQ(report, at_bug(50) +
                          "deadlock: it waits for ever at an mbarrier, whose phase lacks 1 of its "
                          "3 arrivals, and 0 bytes");
}

}  // namespace
}  // namespace wavetile::test
