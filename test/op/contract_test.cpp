// What every operation promises besides the right numbers.
#include <array>
#include <cmath>
#include <limits>
#include <thread>

#include "op/harness.hpp"

namespace wavetile::test {
namespace {

constexpr ConvProblem<3> small_convolution{
    .batch = 2, .in_channels = 16, .out_channels = 32, .input = {1, 9, 8}, .filter = {1, 3, 3}};
constexpr GemmProblem small_gemm{.m = 40, .n = 48, .k = 256};
constexpr const char* directions[] = {"forward f16 nhwc 2d", "backward_data f16 nhwc 2d",
                                      "backward_weight f16 nhwc 2d"};

/// The reference passes a NaN only where it has one itself.
void expect_nans_stay_put(const Compiled& operation, const Case& tested,
                          const std::function<bool(Long)>& is_nan) {
    Trial trial(tested);
    const auto values = random_values(*tested.input_type, 3);
    trial.first.fill([&](Long offset) { return is_nan(offset) ? std::nan("") : values(offset); });
    for (const std::string& instance : operation.instances()) {
        for (const Split split : {Split::none, Split::stream_k}) {
            if (const auto plan = tested.plan({.split = split, .instance = instance.c_str()})) {
                EXPECT_TRUE(trial.passes_with(*plan));
            }
        }
    }
    const auto* output = static_cast<const f16*>(trial.output.on_host());
    const Long size = trial.definition.output.size();
    EXPECT_EQ(
        std::count_if(output, output + size, [](f16 value) { return std::isnan(float{value}); }),
        size / 2);
}

TEST(Contract, ANanStaysInItsGroup) {
    for (const char* name : directions) {
        // 24 channels are part of a TMA box, and 64 a whole one.
        for (const Long channels : {24, 64}) {
            const CompiledConv& conv = convolution(name);
            expect_nans_stay_put(conv,
                                 conv.bind({.batch = 2,
                                            .in_channels = 2 * channels,
                                            .out_channels = 2 * channels,
                                            .groups = 2,
                                            .input = {1, 6, 5},
                                            .filter = {1, 2, 3}}),
                                 [&](Long offset) { return offset / channels % 2 == 1; });
        }
    }
}

TEST(Contract, ANanStaysInItsBatch) {
    for (const char* name : {"gemm f16 rcr", "gemm f16 crr"}) {
        expect_nans_stay_put(gemm(name), gemm(name).bind({.m = 24, .n = 40, .k = 72, .batch = 2}),
                             [](Long offset) { return offset >= Long{24} * 72; });
    }
}

TEST(Contract, AnEmptyOutputSucceedsWithNullPointers) {
    std::vector<Case> cases;
    for (const GemmProblem& problem :
         {GemmProblem{0, 8, 8}, {8, 0, 8}, {.m = 8, .n = 8, .k = 8, .batch = 0}, {0, 0, 0}}) {
        cases.push_back(gemm("gemm f16 rrr").bind(problem));
    }
    cases.push_back(convolution(directions[0])
                        .bind({.batch = 0,
                               .in_channels = 8,
                               .out_channels = 8,
                               .input = {1, 4, 4},
                               .filter = {1, 3, 3}}));
    cases.push_back(convolution(directions[1])
                        .bind({.in_channels = 8,
                               .out_channels = 8,
                               .input = {1, 0, 4},
                               .filter = {1, 1, 1},
                               .pad_before = {0, 1, 0}}));
    cases.push_back(
        convolution(directions[2])
            .bind({.in_channels = 8, .out_channels = 0, .input = {1, 4, 4}, .filter = {1, 3, 3}}));
    for (const Case& tested : cases) {
        EXPECT_TRUE(is_ok(tested.run({}, {}, nullptr))) << tested.description;
        const CasePlan plan = require(tested.plan({}));
        EXPECT_TRUE(plan.launches.empty()) << tested.description;
        EXPECT_TRUE(is_ok(plan.run({}, {}, nullptr))) << tested.description;
    }
}

TEST(Contract, AnEmptyReductionWritesZeros) {
    const auto check = [](const auto& operation, const auto& problem) {
        EXPECT_TRUE(passes_on_every_instance(operation.bind(problem), operation.instances()));
        Trial trial(operation.bind(problem));
        EXPECT_TRUE(
            is_ok(trial.tested.run({nullptr, nullptr, trial.output.on_device()}, {}, nullptr)));
        EXPECT_TRUE(trial.has_right_output());
    };
    check(gemm("gemm f16 rrr"), GemmProblem{.m = 40, .n = 24, .k = 0});
    check(gemm("gemm e4m3 rcr"), GemmProblem{.m = 40, .n = 24, .k = 0});
    check(convolution(directions[0]),
          ConvProblem<3>{
              .in_channels = 0, .out_channels = 8, .input = {1, 4, 4}, .filter = {1, 3, 3}});
    check(convolution(directions[0]), ConvProblem<3>{.in_channels = 8,
                                                     .out_channels = 8,
                                                     .input = {1, 0, 4},
                                                     .filter = {1, 1, 1},
                                                     .pad_before = {0, 2, 0}});
    check(convolution(directions[2]), ConvProblem<3>{.batch = 0,
                                                     .in_channels = 8,
                                                     .out_channels = 8,
                                                     .input = {1, 4, 4},
                                                     .filter = {1, 3, 3}});
}

/// Runs `misuse` on a sound problem's tensors.
void expect_refusal(const Case& sound, const std::function<Status(const Pointers&)>& misuse,
                    const std::string& words) {
    Trial trial(sound);
    const std::vector<Byte> before = trial.output.bytes();
    EXPECT_TRUE(fails_with(misuse(trial.pointers()), StatusCode::invalid_argument, words)) << words;
    require(synchronize(nullptr));
    trial.output.download();
    EXPECT_EQ(trial.output.bytes(), before) << words;
}

template <class Operation, class Problem>
void expect_invalid(const Operation& operation, Problem problem, void (*spoil)(Problem&),
                    const std::string& words) {
    const Case sound = operation.bind(problem);
    spoil(problem);
    const Case spoilt = operation.bind(problem);
    expect_refusal(
        sound, [&](const Pointers& pointers) { return spoilt.run(pointers, {}, nullptr); }, words);
    EXPECT_TRUE(fails_with(spoilt.plan({}).status(), StatusCode::invalid_argument, words));
}

TEST(Contract, AnInvalidConvolutionNamesItsFieldAndWritesNothing) {
    using Problem = ConvProblem<3>;
    const auto expect = [](void (*spoil)(Problem&), const std::string& words) {
        for (const char* name : directions) {
            expect_invalid(convolution(name), small_convolution, spoil, words);
        }
    };
    expect([](Problem& p) { p.batch = -1; }, "batch is -1");
    expect([](Problem& p) { p.input[2] = -8; }, "input[1] is -8");
    expect([](Problem& p) { p.filter[1] = 0; }, "filter[0] is 0");
    expect([](Problem& p) { p.filter[1] = 10; }, "filter[0] is 10");
    expect([](Problem& p) { p.stride[2] = 0; }, "stride[1] is 0");
    expect([](Problem& p) { p.dilation[1] = std::numeric_limits<Long>::max(); },
           "dilation[0] is 9223372036854775807");
    expect([](Problem& p) { p.pad_after[1] = -2; }, "pad_after[0] is -2");
    expect([](Problem& p) { p.groups = 0; }, "groups is 0");
    expect([](Problem& p) { p.groups = 3; }, "groups is 3, which does not divide in_channels (16)");
    expect([](Problem& p) { p.input = {1, Long{1} << 40, Long{1} << 40}; },
           "input[1] is 1099511627776, which makes the size of the input overflow");
    expect([](Problem& p) { p.input_strides = {1, -1, 1, 1, 1}; }, "input_strides[1] is -1");
    expect_invalid<CompiledConv, Problem>(
        convolution(directions[0]), small_convolution,
        [](Problem& p) { p.output_strides = {4000, 1, 0, 400, 31}; },
        "output_strides[3] is 31, which makes elements of the output overlap");
}

TEST(Contract, AnInvalidGemmNamesItsFieldAndWritesNothing) {
    const auto expect = [](void (*spoil)(GemmProblem&), const std::string& words) {
        expect_invalid(gemm("gemm f16 rcr"), small_gemm, spoil, words);
    };
    expect([](GemmProblem& p) { p.k = -3; }, "k is -3");
    expect([](GemmProblem& p) { p.lda = 255; }, "lda is 255, but must be at least 256");
    expect([](GemmProblem& p) { p.ldb = 48; }, "ldb is 48, but must be at least 256");
    expect([](GemmProblem& p) { p.ldd = 0; }, "ldd is 0, but must be at least 48");
    expect([](GemmProblem& p) { p.m = p.n = Long{1} << 40; },
           "n is 1099511627776, which makes the size of D overflow");
    expect([](GemmProblem& p) { p.batch_stride_a = -1; }, "batch_stride_a is -1");
    expect([](GemmProblem& p) { p = {.m = 4, .n = 4, .k = 4, .batch = 2, .batch_stride_d = 8}; },
           "batch_stride_d is 8");
}

TEST(Contract, BadPointersAndWorkspacesAreNamedAndNothingIsWritten) {
    const Case tested = gemm("gemm f16 rcr").bind(small_gemm);
    const CasePlan plan = require(tested.plan({.split = Split::split_k, .parts = 2}));
    const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes));
    for (const Runner& run : {tested.run, plan.run}) {
        expect_refusal(
            tested,
            [&](const Pointers& p) {
                return run({nullptr, p.second, p.output}, workspace, nullptr);
            },
            "pointer to a is null");
        expect_refusal(
            tested,
            [&](const Pointers& p) {
                return run({p.first, p.second, nullptr}, workspace, nullptr);
            },
            "pointer to d is null");
        expect_refusal(
            tested,
            [&](const Pointers& p) {
                return run({p.first, static_cast<const Byte*>(p.second) + 1, p.output}, workspace,
                           nullptr);
            },
            "pointer to b is 1 bytes past");
    }
    expect_refusal(
        tested, [&](const Pointers& p) { return plan.run(p, {workspace.data(), 100}, nullptr); },
        "the workspace has 100 bytes, but " + std::to_string(plan.workspace_bytes));
    expect_refusal(
        tested, [&](const Pointers& p) { return plan.run(p, {}, nullptr); },
        "the workspace has 0 bytes");
}

TEST(Contract, ARefusalOutlivesTheNameThatItRepeats) {
    const Case tested = gemm("gemm f16 rcr").bind(small_gemm);
    for (const char* written : {"fastest", "fastest+split"}) {
        std::string name = written;
        const Status status = tested.plan({.solution = name.c_str()}).status();
        std::ranges::fill(name, '?');
        EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, written));
    }
}

TEST(Contract, WhatAPlanCannotHonourIsAnError) {
    const CompiledGemm& operation = gemm("gemm f16 rcr");
    const Case tested = operation.bind(small_gemm);
    EXPECT_TRUE(fails_with(tested.plan({.instance = "fastest"}).status(),
                           StatusCode::invalid_argument, "no instance named fastest"));
    EXPECT_TRUE(fails_with(tested.plan({.parts = -1}).status(), StatusCode::invalid_argument,
                           "parts is -1"));
    EXPECT_TRUE(fails_with(tested.plan({.alignment = 3}).status(), StatusCode::invalid_argument,
                           "alignment is 3"));
    EXPECT_TRUE(fails_with(
        tested.plan({.workspace_limit = 10, .split = Split::split_k, .parts = 2}).status(),
        StatusCode::unsupported, "workspace_limit leaves 10"));
    const std::string fastest = operation.instances().front();
    const Status refusal = operation.bind({.m = 8, .n = 8, .k = 133})
                               .plan({.workspace_limit = 0, .instance = fastest.c_str()})
                               .status();
    EXPECT_EQ(refusal.code(), StatusCode::unsupported);
    EXPECT_THAT(refusal.message(),
                testing::AnyOf(testing::HasSubstr("133"), testing::HasSubstr("266")));
}

TEST(Contract, ThreadsShareOperationsAndPlans) {
    const Case tested = convolution("forward f16 nchw 2d").bind(small_convolution);
    const CasePlan plan = require(tested.plan({.split = Split::split_k, .parts = 2}));
    std::array<std::jthread, 6> threads;
    for (UnsignedLong seed = 0; seed < threads.size(); ++seed) {
        threads[seed] = std::jthread([&, seed] {
            Trial trial(tested, {.seed = seed});
            const OwnedStream stream = require(OwnedStream::create());
            const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes));
            for (int round = 0; round < 6; ++round) {
                trial.output.poison();
                EXPECT_TRUE(is_ok((round % 2 == 0 ? plan.run : tested.run)(
                    trial.pointers(), workspace, stream.get())));
                EXPECT_TRUE(is_ok(synchronize(stream.get())));
                EXPECT_TRUE(trial.has_right_output());
            }
        });
    }
}

TEST(Contract, WorkspaceGrowsNoFasterThanTheTensors) {
    // What the parts of a split reduction may take, whatever the problem: a few tiles a compute
    // unit.
    const double for_parts = 4.0 * device().compute_units * 128 * 256 * sizeof(float);
    for (const CompiledConv& conv : compiled_convolutions()) {
        if (conv.rank != 2) continue;
        for (const Long batch : {1, 64, 4096}) {
            // As a matrix, its patches would be 49 times the input.
            const Case tested = conv.bind({.batch = batch,
                                           .in_channels = 60,
                                           .out_channels = 64,
                                           .input = {1, 56, 56},
                                           .filter = {1, 7, 7},
                                           .pad_before = {0, 3, 3},
                                           .pad_after = {0, 3, 3}});
            const reference::Operation definition = tested.definition();
            const auto operands =
                static_cast<double>((definition.first.span() + definition.second.span()) *
                                    tested.input_type->facts.bytes);
            EXPECT_LE(static_cast<double>(require(tested.plan({})).workspace_bytes),
                      1.1 * operands + for_parts)
                << tested.description;
        }
    }
}

}  // namespace
}  // namespace wavetile::test
