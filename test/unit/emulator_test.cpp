// The emulator stops a faulty kernel, says where, and runs the next one.
#include "support/device.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/arch/wgmma.hpp"
#include "wavetile/runtime/launch.hpp"

namespace wavetile::test {
namespace {

/// Runs any host callable in every lane.
struct Probe {
    using Arguments = const std::function<void(Byte*)>*;
    static constexpr int threads = 128;
    static constexpr int lds_bytes = 16384;
    static constexpr bool runs_on(Target /*target*/) { return true; }
    static void run(const Arguments& body, Byte* lds) { (*body)(lds); }
};

Status run_lanes(const std::function<void(Byte*)>& body) { return launch<Probe>(&body, 1); }

testing::AssertionResult faults(const std::string& words, const std::function<void(Byte*)>& body) {
    return fails_with(run_lanes(body), StatusCode::runtime_error, words);
}

TEST(Emulator, ReportsFaultsWithTheirLane) {
    EXPECT_TRUE(faults("block 0, wave 0, lane 3: an LDS access of 4 bytes at 16384 is outside",
                       [](Byte* lds) {
                           if (arch::thread_index() == 3) {
                               arch::load<arch::Space::lds, 4>(lds + Probe::lds_bytes);
                           }
                       }));
    EXPECT_TRUE(
        faults("misaligned", [](Byte* lds) { arch::load<arch::Space::global, 16>(lds + 8); }));
    EXPECT_TRUE(faults("deadlock: it waits for ever at a block barrier", [](Byte*) {
        if (arch::thread_index() < 64) arch::block_barrier();
    }));

    int finished = 0;
    EXPECT_TRUE(is_ok(run_lanes([&](Byte*) {
        arch::block_barrier();
        ++finished;
    })));
    EXPECT_EQ(finished, Probe::threads);
}

class EmulatedHopper : public testing::Test {
protected:
    void SetUp() override {
        if (device().target != Target::sm_90a) GTEST_SKIP() << "these instructions are Hopper's";
    }
};

TEST_F(EmulatedHopper, ACopyLandsOnlyAtItsWait) {
    const DeviceVector<int> source(std::vector<int>(32, 7));
    detail::TensorMap map{};
    require(detail::backend::encode({.base = source.data(),
                                     .element_bytes = 4,
                                     .rank = 3,
                                     .lengths = {32, 1, 1},
                                     .byte_strides = {4, 128, 128},
                                     .box = {32, 1, 1},
                                     .steps = {1, 1, 1}},
                                    map));
    int before = 0, after = 0;
    const auto copy_announcing = [&](int bytes) {
        return [&, bytes](Byte* lds) {
            if (arch::thread_index() != 0) return;
            auto* barrier = reinterpret_cast<arch::Mbarrier*>(lds + 1024);
            arch::initialize(barrier, 1);
            arch::arrive_expecting(barrier, bytes);
            arch::load_box<1>(lds, map, detail::BoxMode::tiled_3d, {}, barrier);
            before = arch::load<arch::Space::lds, 1>(reinterpret_cast<int*>(lds)).get(0);
            arch::wait(barrier, 0);
            after = arch::load<arch::Space::lds, 1>(reinterpret_cast<int*>(lds)).get(0);
        };
    };
    EXPECT_TRUE(is_ok(run_lanes(copy_announcing(128))));
    EXPECT_NE(before, 7);
    EXPECT_EQ(after, 7);
    EXPECT_TRUE(faults("waits for ever at an mbarrier", copy_announcing(256)));
}

TEST_F(EmulatedHopper, AMultiplysOperandsMustStayUntilItsWait) {
    const auto multiply_then = [](auto between) {
        return [between](Byte* lds) {
            arch::WgmmaSums<f16, 32> sums{};
            arch::wgmma<f16, 32, false, false>(sums, arch::wgmma_descriptor(lds, 0),
                                               arch::wgmma_descriptor(lds, 0), false);
            arch::wgmma_commit();
            if (between(lds)) arch::wgmma_wait<0>();
        };
    };
    EXPECT_TRUE(is_ok(run_lanes(multiply_then([](Byte*) { return true; }))));
    EXPECT_TRUE(faults("LDS changed while a wgmma was reading it",
                       multiply_then([](Byte* lds) { return (lds[0] = 0) == 0; })));
    EXPECT_TRUE(faults("ended without waiting", multiply_then([](Byte*) { return false; })));
}

}  // namespace
}  // namespace wavetile::test
