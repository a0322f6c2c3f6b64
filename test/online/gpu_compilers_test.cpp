// Compiles real GEMM kernels through hipRTC, clang and NVRTC, none of which needs a GPU.
#include <future>

#include "online/fixture.hpp"
#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/op/instance/resolve_tiling.hpp"

namespace wavetile::test {
namespace {

online::KernelSource gemm_for(Target target) {
    const Tiling tiling = target == Target::sm_90a ? Tiling{.m = 128, .n = 256, .cluster = 2}
                          : facts_of(target).wave_size == 64 ? Tiling{.m = 256, .n = 128}
                                                             : Tiling{.m = 128, .n = 128};
    const detail::GemmInstance instance =
        detail::resolve(tiling, {}, detail::arithmetic_of<f16>(target, Multiply::matrix_core))
            .instance;
    online::KernelSource source{.text = "#include \"wavetile/kernel/staged/staged_gemm.hpp\"\n",
                                .kernel = std::string("StagedGemmOf<InstructionFor<Target::") +
                                          facts_of(target).name + ", f16, Multiply::matrix_core>"};
    if (target == Target::sm_90a) {
        source = {.text = "#include \"wavetile/kernel/async/async_gemm.hpp\"\n",
                  .kernel = "AsyncGemmOf<f16"};
    }
    source.text += R"(#include "wavetile/arch/matrix_instruction.hpp"
using namespace wavetile;
using namespace wavetile::detail;
struct Halve {
    WAVETILE_DEVICE float operator()(float sum) const { return sum / 2; }
};)";
    source.kernel += ", Extras<Halve, float, f16>";
    for (const int field : detail::fields_of(instance)) {
        source.kernel += ", " + std::to_string(field);
    }
    source.kernel += '>';
    return source;
}

Result<online::CompiledKernel> compile_for_gpu(const online::KernelSource& source, Target target,
                                               const std::vector<std::string>& flags = {}) {
    return online::compile(source, target, {.flags = flags, .runner = online::Runner::gpu});
}

struct Route {
    Target target;
    const char* compiler;
    /// The chip's number in the ELF header's flags.
    unsigned chip;

    bool is_clang() const { return std::string_view(compiler) == "clang"; }
    friend std::ostream& operator<<(std::ostream& out, const Route& route) {
        return out << route.compiler << '_' << facts_of(route.target).name;
    }
};

class GpuCompiler : public WithOwnCache, public testing::WithParamInterface<Route> {
protected:
    const Target target = GetParam().target;

    void SetUp() override {
        if (GetParam().is_clang()) no_hiprtc_.emplace("WAVETILE_HIPRTC", root.c_str());
        const auto found = steps::toolchain_for(steps::destination_of(target, online::Runner::gpu),
                                                steps::Cache());
        if (found && found->name.find(GetParam().compiler) != std::string::npos) return;
        const std::string lack = found ? "only " + found->name : found.status().message();
        if (detail::environment("WAVETILE_REQUIRE_COMPILERS") == "1") FAIL() << lack;
        GTEST_SKIP() << lack;
    }

    void expect_code_object(const online::CompiledKernel& kernel, std::size_t least_bytes) const {
        const auto header = steps::elf_record<Elf64_Ehdr>(kernel.code, 0);
        const bool is_amd = facts_of(target).vendor == Vendor::amd;
        EXPECT_EQ(header.e_machine, is_amd ? EM_AMDGPU : EM_CUDA);
        // From version 8 of their format on, cubins have it in the second byte.
        const int shift = !is_amd && header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
        EXPECT_EQ(header.e_flags >> shift & 0xFF, GetParam().chip);
        EXPECT_FALSE(kernel.is_emulated);
        const auto entry = steps::find_function(kernel.code, kernel.symbol);
        ASSERT_TRUE(entry);
        EXPECT_GT(entry->bytes, least_bytes);
        EXPECT_LT(entry->bytes, 200'000U);
    }

private:
    std::optional<ScopedVariable> no_hiprtc_;
};

TEST_P(GpuCompiler, CompilesAKernelOfThePublicPrimitives) {
    const online::KernelSource source{
        .text = R"(#include "wavetile/device_code.hpp"
using namespace wavetile;
template <Target target>
struct TimesItsTranspose {
    struct Arguments {
        GlobalMatrix a;
        OutputMatrix<f16> d;
    };
    using Instruction = InstructionFor<target, f16>;
    static constexpr int threads = Instruction::wave_size;
    using Loader =
        TileLoader<f16, CopyPlan{.rows = 32, .columns = 32, .threads = threads, .wave_size = threads}>;
    static constexpr int lds_bytes = Loader::Lds::bytes;
    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target other) { return other == target; }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* lds) {
        const typename Loader::Lds tile(lds);
        Loader loader(arguments.a, 0);
        loader.load(0);
        loader.store_to(tile);
        arch::block_barrier();
        auto sums = SumTile<Instruction, 32, 32>::zeros();
        multiply_add(sums, tile, tile);
        store_sums(sums, arguments.d, 0, 0, 0);
    }
};)",
        .kernel = std::string("TimesItsTranspose<Target::") + facts_of(target).name + ">"};
    expect_code_object(require(compile_for_gpu(source, target)), 1000);
}

TEST_P(GpuCompiler, CompilesALayerKernel) {
    for (const char* kernel :
         {"GroupKernel<LayerNormPass<wavetile::bf16, float>, 8, true>",
          "ResidentKernel<SoftmaxPass<wavetile::f16>, true, layer_threads>",
          "PlanarWindowKernel<LargestOfWindow<wavetile::bf16, wavetile::i8>>"}) {
        const online::KernelSource source{
            .text =
                "#include \"wavetile/kernel/layer/layer_kernels.hpp\"\nusing namespace "
                "wavetile::detail;\n",
            .kernel = kernel};
        expect_code_object(require(compile_for_gpu(source, target)), 4000);
    }
}

TEST_P(GpuCompiler, CompilesAGemmInTimeIntoACacheThatCanBeMoved) {
    const online::KernelSource source = gemm_for(target);
    double start = processor_seconds();
    const auto cold = require(compile_for_gpu(source, target));
    const double cold_seconds = processor_seconds() - start;
    EXPECT_FALSE(cold.was_cached);
    EXPECT_THAT(cold.symbol, testing::HasSubstr("GemmOf"));
    expect_code_object(cold, 4000);
    EXPECT_EQ(cold.code.find(scratch.path().parent_path() / ""), std::string::npos);

    const fs::path moved = scratch.path() / "moved";
    fs::rename(root, moved);
    const ScopedVariable elsewhere("WAVETILE_CACHE_DIR", moved.c_str());
    start = processor_seconds();
    const auto warm = require(compile_for_gpu(source, target));
    const double warm_seconds = processor_seconds() - start;
    EXPECT_TRUE(warm.was_cached);
    EXPECT_TRUE(warm.code == cold.code);
    EXPECT_EQ(warm.symbol, cold.symbol);

    std::printf("%s: %.2f s cold, %.1f ms from the cache\n", cold.compiler.c_str(), cold_seconds,
                warm_seconds * 1000);
    // Like the other limits that depend on the machine, this one is for `script/test --all`.
    if constexpr (CHECKS_COMPILE_TIME) {
        EXPECT_LE(cold_seconds, 3);
    }
    EXPECT_LE(warm_seconds, 0.05);
}

TEST_P(GpuCompiler, TakesTheOriginalFlagsOnManyThreadsAndReportsErrors) {
    auto faulty = std::async(std::launch::async, [&] {
        return compile_for_gpu(mirror_kernel(), target, {"-DOFFSET=misspelt"}).status();
    });
    const std::vector<std::string> flags{"-DCK_AMD_GPU_GFX908", "-O3", "--amdgpu-target=gfx908"};
    expect_code_object(require(compile_for_gpu(mirror_kernel(), target, flags)), 40);
    EXPECT_TRUE(fails_with(faulty.get(), StatusCode::invalid_argument, "misspelt"));
    EXPECT_TRUE(fails_with(compile_for_gpu(mirror_kernel(), target, {"--no-such-flag"}).status(),
                           StatusCode::invalid_argument, "no-such-flag"));
}

TEST_P(GpuCompiler, RefusesAKernelThatWouldHaveNoBody) {
    const online::KernelSource source{.text = R"(struct Nowhere {
    using Arguments = int;
    static constexpr int threads = 64;
    static constexpr int lds_bytes = 0;
    WAVETILE_HOST_DEVICE static constexpr bool runs_on(wavetile::Target) { return false; }
};)",
                                      .kernel = "Nowhere"};
    EXPECT_TRUE(fails_with(compile_for_gpu(source, target).status(), StatusCode::invalid_argument,
                           std::string("does not run on ") + facts_of(target).name));
}

INSTANTIATE_TEST_SUITE_P(
    EachTarget, GpuCompiler,
    testing::Values(Route{Target::gfx908, "hipRTC", 0x30}, Route{Target::gfx90a, "hipRTC", 0x3F},
                    Route{Target::gfx942, "clang", 0x4C}, Route{Target::gfx950, "clang", 0x4F},
                    Route{Target::gfx1100, "clang", 0x41}, Route{Target::gfx1201, "clang", 0x4E},
                    Route{Target::sm_80, "NVRTC", 80}, Route{Target::sm_90a, "NVRTC", 90}),
    testing::PrintToStringParamName());

using GpuCompilerChoice = WithOwnCache;

TEST_F(GpuCompilerChoice, NeverGivesAnOldHiprtcATargetThatWouldAbortIt) {
    const auto hiprtc = steps::find_hiprtc(Target::gfx908);
    if (!hiprtc || !hiprtc->name.starts_with("hipRTC 5")) GTEST_SKIP() << "there is no hipRTC 5";
    const ScopedVariable no_clang("WAVETILE_CLANG", root.c_str());
    for (const auto& [target, words] : {std::pair(Target::gfx942, "knows gfx942 nor clang 17"),
                                        std::pair(Target::gfx950, "knows gfx950 nor clang 20"),
                                        std::pair(Target::gfx1100, "knows gfx1100 nor clang 17"),
                                        std::pair(Target::gfx1201, "knows gfx1201 nor clang 19")}) {
        EXPECT_TRUE(fails_with(compile_for_gpu(mirror_kernel(), target).status(),
                               StatusCode::unsupported, words));
    }
}

TEST_F(GpuCompilerChoice, SaysHowToNameAMissingLibrary) {
    const ScopedVariable no_nvrtc("WAVETILE_NVRTC", root.c_str());
    EXPECT_TRUE(fails_with(compile_for_gpu(mirror_kernel(), Target::sm_80).status(),
                           StatusCode::unsupported, "WAVETILE_NVRTC"));
}

}  // namespace
}  // namespace wavetile::test
