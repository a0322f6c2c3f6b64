// Random problems over every compiled operation: none may be refused, and none wrong.
#include <atomic>
#include <cstdlib>
#include <future>
#include <set>

#include "op/harness.hpp"
#include "op/random_problems.hpp"

namespace wavetile::test {
namespace {

/// `WAVETILE_SWEEP_PROBLEMS` overrides the count, for a long hunt or a slow checker.
Long problem_count() {
    if (const char* count = std::getenv("WAVETILE_SWEEP_PROBLEMS")) return std::stoll(count);
    return static_cast<Long>(compiled_convolutions().size() + compiled_gemms().size()) *
           (device().is_emulated ? 7 : 120);
}

/// The operations in turn, so that each gets its share.
struct Draw {
    Case tested;
    const Compiled* operation;

    static Draw make(Random& random, std::size_t turn) {
        const auto& convolutions = compiled_convolutions();
        const auto& gemms = compiled_gemms();
        turn %= convolutions.size() + gemms.size();
        if (turn < convolutions.size()) {
            const CompiledConv& conv = convolutions[turn];
            return {conv.bind(random_convolution(random, conv.rank, conv.order)), &conv};
        }
        const CompiledGemm& gemm = gemms[turn - convolutions.size()];
        return {gemm.bind(random_gemm(random, gemm.orders)), &gemm};
    }
};

PlanOptions random_options(Random& random) {
    PlanOptions options{
        .split = random.among({Split::automatic, Split::none, Split::split_k, Split::stream_k}),
        .parts = static_cast<int>(random.between(0, 5))};
    if (options.split == Split::automatic && random.one_in(2)) {
        options.workspace_limit = random.between(0, 100'000);
    }
    return options;
}

testing::AssertionResult passes_problem(Long number) {
    Random random(number);
    const Draw draw = Draw::make(random, number);
    Placement placement{.has_guards = random.one_in(2), .seed = static_cast<UnsignedLong>(number)};
    const bool is_aligned = random.one_in(2);
    for (Long& shift : placement.shifts) shift = is_aligned ? 0 : random.between(0, 3);

    Trial trial(draw.tested, placement);
    PlanOptions options = random_options(random);
    if (!is_aligned && random.one_in(2)) options.alignment = draw.tested.input_type->facts.bytes;
    auto result = trial.passes_directly();
    if (result) result = trial.passes_planned(options);
    if (!result) return result;
    EXPECT_LE(require(draw.tested.plan(options)).workspace_bytes, options.workspace_limit);

    // Small problems would otherwise never reach the large tiles. The last instance is left out,
    // since it is the general one.
    if (!is_aligned) options.alignment = draw.tested.input_type->facts.bytes;
    const auto instances = draw.operation->instances();
    options.instance =
        instances[random.between(0, static_cast<Long>(instances.size()) - 2)].c_str();
    const auto plan = draw.tested.plan(options);
    if (plan) return trial.passes_with(*plan);
    return plan.status().code() == StatusCode::unsupported ? result : is_ok(plan.status());
}

/// In parts, which separate processes can take.
class RandomSweep : public testing::TestWithParam<int> {};
constexpr int sweep_parts = 4;
INSTANTIATE_TEST_SUITE_P(Part, RandomSweep, testing::Range(0, sweep_parts));

TEST_P(RandomSweep, NoProblemIsRefusedOrWrong) {
    const Long first = problem_count() * GetParam() / sweep_parts;
    const Long end = problem_count() * (GetParam() + 1) / sweep_parts;
    std::atomic<Long> next = first;
    std::atomic<int> failures = 0;
    const auto work = [&] {
        for (Long number = next++; number < end && failures < 10; number = next++) {
            const auto result = passes_problem(number);
            EXPECT_TRUE(result) << "problem " << number;
            failures += result ? 0 : 1;
        }
    };
    // Beside a GPU, the host's reference is what takes the time. The emulator uses every core
    // itself.
    std::vector<std::future<void>> workers(device().is_emulated ? 1 : 3);
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();
    RecordProperty("problems", static_cast<int>(end - first));
    std::cout << end - first << " random problems\n";
}

void expect_every_instance_passes(const Compiled& operation, const Case& tested) {
    const auto instances = operation.instances();
    ASSERT_FALSE(instances.empty()) << operation.name;
    EXPECT_LE(instances.size(), 4U) << operation.name;
    EXPECT_EQ(std::set(instances.begin(), instances.end()).size(), instances.size())
        << operation.name;
    for (const std::string& instance : instances) {
        EXPECT_TRUE(is_ok(tested.plan({.instance = instance.c_str()}).status()))
            << operation.name << ", " << instance;
    }
    EXPECT_TRUE(passes_on_every_instance(tested, instances));
}

// The sizes are aligned, so that every instance takes them, but unequal and with a tail in every
// tile.

TEST(Sweep, EveryConvolutionInstanceRuns) {
    for (const CompiledConv& conv : compiled_convolutions()) {
        if (conv.rank == 1) continue;
        const Long depth = conv.rank == 3 ? 2 : 1;
        expect_every_instance_passes(conv, conv.bind({.batch = 3,
                                                      .in_channels = 48,
                                                      .out_channels = 80,
                                                      .input = {depth, 9, 11},
                                                      .filter = {depth, 3, 2},
                                                      .stride = {1, 2, 1},
                                                      .pad_before = {0, 1, 0},
                                                      .pad_after = {depth - 1, 1, 1}}));
    }
}

TEST(Sweep, EveryGemmInstanceRuns) {
    for (const CompiledGemm& gemm : compiled_gemms()) {
        expect_every_instance_passes(gemm, gemm.bind({.m = 272, .n = 80, .k = 144}));
    }
}

}  // namespace
}  // namespace wavetile::test
