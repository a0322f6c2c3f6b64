// Compiles a small kernel for the build's own device, loads it and runs it.
#include <future>

#include "online/fixture.hpp"

namespace wavetile::test {
namespace {

class OnlineKernel : public WithOwnCache {
protected:
    static constexpr int blocks = 5;

    static Result<online::CompiledKernel> compile(const std::vector<std::string>& flags = {}) {
        return online::compile(mirror_kernel(), device().target, {.flags = flags});
    }

    static Status launch(const online::CompiledKernel& kernel, int* output) {
        detail::PreparedDevices prepared_devices;
        return detail::backend::launch({.address = nullptr,
                                        .threads = mirror_threads,
                                        .lds_bytes = mirror_threads * sizeof(int),
                                        .cluster = 1,
                                        .prepared_devices = &prepared_devices,
                                        .loaded = require(online::load(kernel))},
                                       static_cast<const void*>(&output), blocks, nullptr);
    }

    static void expect_mirrored(const online::CompiledKernel& kernel, int offset) {
        std::vector<int> expected;
        for (int block = 1; block <= blocks; ++block) {
            for (int i = 1; i <= mirror_threads; ++i) {
                expected.push_back(block * mirror_threads - i + offset);
            }
        }
        const DeviceVector<int> output(expected.size());
        ASSERT_TRUE(is_ok(launch(kernel, output.data())));
        EXPECT_EQ(output.download(), expected);
    }
};

TEST_F(OnlineKernel, RunsAndIsThenFoundInTheCache) {
    const auto cold = require(compile());
    EXPECT_FALSE(cold.was_cached);
    expect_mirrored(cold, 0);

    const auto warm = require(compile());
    EXPECT_TRUE(warm.was_cached);
    EXPECT_LT(warm.milliseconds, cold.milliseconds);
    EXPECT_EQ(require(online::load(warm)), require(online::load(cold)));

    for (const auto& entry : fs::directory_iterator(root / "kernels")) {
        fs::resize_file(entry, entry.file_size() - 1);
    }
    EXPECT_FALSE(require(compile()).was_cached);
    EXPECT_TRUE(require(compile()).was_cached);

    online::CompiledKernel unfit = cold;
    unfit.code.resize(cold.code.size() / 2);
    EXPECT_TRUE(fails_with(online::load(unfit).status(), StatusCode::invalid_argument, "symbol"));
    unfit.target = cold.target == Target::gfx908 ? Target::gfx90a : Target::gfx908;
    EXPECT_TRUE(fails_with(online::load(unfit).status(), StatusCode::invalid_argument,
                           facts_of(unfit.target).name));
}

TEST_F(OnlineKernel, CompilesOnManyThreadsAndKeepsKernelsOfOneNameApart) {
    auto other = std::async(std::launch::async, [] { return compile({"-DOFFSET=1"}); });
    const auto kernel =
        require(compile({"-DCK_AMD_GPU_GFX908", "-O3", "--amdgpu-target=gfx908", "-DOFFSET=2"}));
    expect_mirrored(require(other.get()), 1);
    expect_mirrored(kernel, 2);
}

TEST_F(OnlineKernel, CompilesWithOneLineOfWarningIfTheCacheCannotBeWritten) {
    require(steps::write_file(root.parent_path(), "a file"));
    // A new process, because a GPU's runtime does not survive a fork.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto compile_and_exit = [&] {
        const bool has_compiled = compile().ok();
        fs::remove_all(scratch.path());
        _exit(has_compiled ? EXIT_SUCCESS : EXIT_FAILURE);
    };
    EXPECT_EXIT(compile_and_exit(), testing::ExitedWithCode(EXIT_SUCCESS),
                "^wavetile: warning: compiled kernels will not be kept: [^\n]*\n$");
}

TEST_F(OnlineKernel, ReportsAnErrorAtTheCallersOwnLine) {
    const Status status =
        online::compile({.text = "\n\nint number = misspelt;", .kernel = "int"}, device().target)
            .status();
    EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, "misspelt"));
    EXPECT_THAT(status.message(), testing::ContainsRegex("kernel:\nsource[:(]3"));
    EXPECT_LT(status.message().size(), 2200U);
}

#if defined(WAVETILE_BACKEND_EMULATOR)

TEST_F(OnlineKernel, HasItsFaultsFoundOnAnyEmulatedTarget) {
    const Target usual = device().target;
    require(select_target(Target::sm_90a));
    const DeviceVector<int> output(blocks * mirror_threads);
    const Status status = launch(require(compile({"-DABSENT_THREAD=7"})), output.data());
    require(select_target(usual));
    EXPECT_TRUE(fails_with(status, StatusCode::runtime_error, "for ever at a block barrier"));
}

TEST_F(OnlineKernel, SaysWhenThereIsNoCompilerOrNoRoomToWork) {
    const fs::path missing = scratch.path() / "missing";
    {
        const ScopedVariable compiler("WAVETILE_HOST_COMPILER", missing.c_str());
        EXPECT_TRUE(fails_with(compile().status(), StatusCode::unsupported, "no C++ compiler"));
    }
    const ScopedVariable temporary("TMPDIR", missing.c_str());
    EXPECT_TRUE(fails_with(compile().status(), StatusCode::runtime_error, "TMPDIR"));
}

#endif

}  // namespace
}  // namespace wavetile::test
