// Solutions, online instances, the tuner and stored results, through the library's interface.
#include "wavetile/tune.hpp"

#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <set>
#include <thread>

#include "op/harness.hpp"
#include "support/own_results.hpp"
#include "wavetile/epilogues.hpp"
#include "wavetile/gemm.hpp"

namespace wavetile::test {

WAVETILE_EPILOGUE(
    Offset, float amount;
    WAVETILE_DEVICE float operator()(float sum) const { return sum + amount; });

struct WithoutSource {
    WAVETILE_DEVICE float operator()(float sum) const { return sum; }
};

namespace {

using testing::HasSubstr;
using Fused = Gemm<f16, RowMajor, ColumnMajor, RowMajor, Tiling{}, Chain<Offset, Relu>>;
using Opaque = Gemm<f16, RowMajor, ColumnMajor, RowMajor, Tiling{}, WithoutSource>;
using BiasAndResidual =
    Gemm<f16, RowMajor, ColumnMajor, RowMajor, Tiling{}, Chain<Add<f32>, Add<f16>>>;

constexpr GemmOrders orders{MatrixOrder::row_major, MatrixOrder::column_major,
                            MatrixOrder::row_major};
constexpr GemmProblem aligned{.m = 72, .n = 40, .k = 136};
constexpr GemmProblem odd{.m = 37, .n = 21, .k = 19};
constexpr ConvProblem<2> strided{.batch = 8,
                                 .in_channels = 64,
                                 .out_channels = 128,
                                 .input = {28, 28},
                                 .filter = {3, 3},
                                 .stride = {2, 2}};

OnlineOperation online_gemm(const GemmProblem& problem, const OnlineEpilogue& epilogue = {}) {
    return require(OnlineOperation::gemm(problem, orders,
                                         {.input = "f16", .output = "f16", .epilogue = epilogue}));
}

Case fused_case(const GemmProblem& problem) {
    Case tested = make_case<Fused, f16>(
        "fused", problem, [problem] { return reference::gemm(problem, orders); },
        [](auto a, auto b, auto d) {
            return Fused::Tensors{.a = a, .b = b, .d = d, .epilogue = {Offset{0.5F}, Relu{}}};
        });
    tested.epilogue = [](double sum, const reference::Coordinates&) {
        return reference::Expected{.value = max(sum + 0.5, 0.0), .error = 0x1p-23};
    };
    return tested;
}

/// The best by the cost model of those that are not in the program.
std::string online_solution(const GemmProblem& problem) {
    for (const Solution& solution : require(solutions<Fused>(problem)).taking) {
        if (!solution.is_built_in) return solution.name;
    }
    throw std::logic_error("every solution is built in");
}

class Tuning : public WithOwnResults {
protected:
    Tuning() {
        set_warning_handler([this](const std::string& warning) { warnings.push_back(warning); });
    }
    ~Tuning() override { set_warning_handler({}); }

    void store(const GemmProblem& problem, const std::string& solution,
               const char* other_device = nullptr) const {
        tune::Entry entry = require(online_gemm(problem).results_key());
        entry.solution = solution;
        entry.milliseconds = 1;
        if (other_device != nullptr) entry.device = other_device;
        require(tune::ResultsFile(path).save(entry));
    }

    std::vector<std::string> warnings;
};

void expect_many_solutions(const OnlineOperation& operation) {
    std::set<std::string> names, instances;
    const Solutions all = require(operation.solutions());
    for (const Solution& solution : all.taking) {
        names.insert(solution.name);
        instances.insert(solution.name.substr(0, solution.name.find('+')));
        const Solution found = require(operation.solution_named(solution.name));
        EXPECT_EQ(found.name, solution.name);
        EXPECT_TRUE(found.tiling == solution.tiling) << solution.name;
    }
    EXPECT_EQ(names.size(), all.taking.size());
    EXPECT_GE(instances.size(), 24U) << device().name;
}

TEST_F(Tuning, EveryTargetOffersTwoDozenInstancesWhoseNamesLeadBackToThem) {
    const Target own = device().target;
    for (const Target target : all_targets) {
        // A GPU can be only itself.
        if (!select_target(target)) continue;
        expect_many_solutions(online_gemm({.m = 1024, .n = 512, .k = 2048}));
        for (const auto direction : {ConvDirection::forward, ConvDirection::backward_data,
                                     ConvDirection::backward_weight}) {
            for (const ChannelOrder order :
                 {ChannelOrder::channels_last, ChannelOrder::channels_first}) {
                expect_many_solutions(require(
                    OnlineOperation::convolution(strided, direction, order, {"f16", "f16"})));
            }
        }
    }
    require(select_target(own));
}

TEST_F(Tuning, AmdsCostModelFitsTheTileAndTheSplitToTheProblem) {
    if (!device().is_emulated && facts_of(device().target).vendor != Vendor::amd) {
        GTEST_SKIP() << "it needs an AMD target";
    }
    const Target own = device().target;
    for (const Target target : all_targets) {
        if (facts_of(target).vendor != Vendor::amd || !select_target(target)) continue;
        SCOPED_TRACE(facts_of(target).name);
        const auto first_for = [](const GemmProblem& problem) {
            return require(online_gemm(problem).solutions()).taking.front();
        };
        const Solution large = first_for({.m = 8192, .n = 8192, .k = 8192});
        EXPECT_GE(large.tiling.m * large.tiling.n, 128 * 128) << large.name;
        // Stream-K may share out the last round of tiles, but there is no call to split them all.
        EXPECT_NE(large.split, Split::split_k) << large.name;
        const Solution small = first_for({.m = 256, .n = 256, .k = 256});
        EXPECT_LE(small.tiling.m * small.tiling.n, 64 * 64) << small.name;
        EXPECT_LE(first_for({.m = 65536, .n = 32, .k = 1024}).tiling.n, 64);
        EXPECT_THAT(first_for({.m = 64, .n = 64, .k = 1 << 20}).name, HasSubstr("+"));
    }
    require(select_target(own));
}

// Users' files hold these.
TEST_F(Tuning, KeysNeverChange) {
    EXPECT_EQ(
        require(online_gemm({.m = 3, .n = 4, .k = 5, .lda = 8, .batch = 2}).results_key()).problem,
        "gemm rcr m=3 n=4 k=5 leading=8x5x4 batch=2 batch_strides=24x20x12 types=f16>f16");
    const ConvProblem<1> problem{.batch = 2,
                                 .in_channels = 4,
                                 .out_channels = 6,
                                 .groups = 2,
                                 .input = {9},
                                 .filter = {3},
                                 .pad_after = {1},
                                 .flip_filter = true,
                                 .input_strides = {100, 1, 8}};
    EXPECT_EQ(
        require(require(OnlineOperation::convolution(problem, ConvDirection::backward_data,
                                                     Nhwc::order, {"bf16", "f32"}))
                    .results_key())
            .problem,
        "conv_backward_data channels_last n=2 c=4 k=6 g=2 input=9 filter=3 stride=1 dilation=1 "
        "pad_before=0 pad_after=1 flipped input_strides=100x1x8 types=bf16>f32");
    EXPECT_EQ(
        tune::device_key(
            {.name = "NVIDIA H100 80GB HBM3", .target = Target::sm_90a, .compute_units = 132}),
        "sm_90a/132/NVIDIA H100 80GB HBM3");
}

TEST_F(Tuning, AFileOfTheFirstReleaseStillNamesItsSolutions) {
    if (!device().is_emulated) GTEST_SKIP() << "the file's devices are emulated ones";
    write_text(path, read_text(FIRST_RELEASES_RESULTS));
    const GemmProblem deep{.m = 256, .n = 128, .k = 4096};
    const auto half = require(OnlineOperation::gemm(deep, {}, {.input = "f16", .output = "f16"}));
    const auto single = require(OnlineOperation::gemm(
        deep, {}, {.input = "f32", .output = "f32", .multiply = Multiply::fma}));
    const auto convolution = [](ConvDirection direction) {
        return require(
            OnlineOperation::convolution(strided, direction, Nchw::order, {"f16", "f16"}));
    };
    const auto stored = [](const OnlineOperation& operation, const PlanOptions& options = {}) {
        return operation.stored_solution(options).value_or(Solution{}).name;
    };

    const Target own = device().target;
    require(select_target(Target::gfx908));
    EXPECT_EQ(stored(half), "staged_mfma_f16_64x64x64_w2x2_s2_k8n4n4+splitk8");
    EXPECT_EQ(stored(half, {.workspace_limit = 0}), "staged_mfma_f16_128x32x64_w4x1_k8n2n4");
    EXPECT_EQ(stored(half, {.alignment = 2}), "staged_mfma_f16_64x64x32_w2x2_k1n1n1_far+streamk");
    EXPECT_EQ(stored(single), "staged_fma_f32_64x64x32_w2x2_k4n4n4+splitk15");
    require(select_target(Target::sm_90a));
    EXPECT_EQ(stored(half), "tma_wgmma_f16_64x32x64_s8_d4_mkm");
    EXPECT_EQ(stored(convolution(ConvDirection::forward)), "staged_mma_f16_64x32x32_w4x1_k8n1n4");
    EXPECT_EQ(stored(convolution(ConvDirection::backward_data)),
              "tma_wgmma_f16_64x64x64_s8_knn_packed");
    EXPECT_EQ(stored(convolution(ConvDirection::backward_weight)),
              "tma_wgmma_f16_64x64x64_s8_mnm+splitk6");
    require(select_target(own));
    EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Tuning, AnOnlineInstanceRunsWithTheUsersEpilogueByNameOrIndex) {
    const std::string name = online_solution(aligned);
    Trial trial(fused_case(aligned));
    EXPECT_TRUE(trial.passes_planned({.solution = name.c_str()}));

    const auto all = require(solutions<Fused>(aligned)).taking;
    const auto index =
        static_cast<int>(std::ranges::find(all, name, &Solution::name) - all.begin());
    const auto plan = require(Fused::plan(aligned, {.solution_index = index}));
    EXPECT_EQ(plan.solution(), name);
    EXPECT_EQ(plan.chosen_by(), ChosenBy::name);
}

TEST_F(Tuning, AnUnknownOrUnfitSolutionIsAnError) {
    const auto status = [](const PlanOptions& options) {
        return Fused::plan(odd, options).status();
    };
    constexpr StatusCode invalid = StatusCode::invalid_argument;
    EXPECT_TRUE(fails_with(status({.solution = "fastest"}), invalid, "no instance named fastest"));
    EXPECT_TRUE(fails_with(status({.solution = "staged_mfma_bf16_64x64x32_w2x2_k8k8n4"}), invalid,
                           "no instance named"));
    EXPECT_TRUE(fails_with(status({.solution = "a+splitk0"}), invalid, "does not end in"));
    EXPECT_TRUE(fails_with(status({.solution = "a+splitk99999999999999999999"}), invalid,
                           "does not end in"));
    EXPECT_TRUE(fails_with(status({.solution_index = 1000}), invalid, "solution_index is 1000"));
    EXPECT_TRUE(fails_with(status({.solution_index = -1}), invalid, "solution_index is -1"));
    EXPECT_TRUE(fails_with(status({.solution = "a", .solution_index = 0}), invalid, "only one of"));
    EXPECT_TRUE(fails_with(status({.solution = "staged_mfma_f16_9999x64x32_w2x2_k8k8n4"}),
                           StatusCode::unsupported, "Tiling's"));

    EXPECT_TRUE(fails_with(solutions<Fused>(odd, {.parts = -1}).status(), invalid, "parts is -1"));

    std::string reused = "a+oops";
    const Status about_reused = status({.solution = reused.c_str()});
    reused = "other";
    EXPECT_TRUE(fails_with(about_reused, invalid, "a+oops"));

    const Refusal refusal = require(solutions<Fused>(odd)).refusing.front();
    EXPECT_TRUE(fails_with(status({.solution = refusal.instance.c_str()}), StatusCode::unsupported,
                           refusal.reason));
    EXPECT_TRUE(
        fails_with(Opaque::plan(aligned, {.solution = online_solution(aligned).c_str()}).status(),
                   StatusCode::unsupported, "WAVETILE_EPILOGUE"));
}

TEST_F(Tuning, EveryActivationCanBeFusedIntoAnOnlineInstance) {
    using Activations = Chain<LeakyRelu, Elu, Tanh, Softplus, Sigmoid, Gelu, Silu>;
    using Activated = Gemm<f16, RowMajor, ColumnMajor, RowMajor, Tiling{}, Activations>;
    Case tested = make_case<Activated, f16>(
        "activations", aligned, [] { return reference::gemm(aligned, orders); },
        [](auto a, auto b, auto d) {
            const Activations stages{LeakyRelu{0.25F}, Elu{2}, {}, {}, {}, {}, {}};
            return Activated::Tensors{.a = a, .b = b, .d = d, .epilogue = stages};
        });
    tested.epilogue = [](double x, const reference::Coordinates&) {
        x = std::tanh(x < 0 ? 2 * std::expm1(0.25 * x) : x);
        x = 1 / (1 + std::exp(-std::log1p(std::exp(x))));
        x *= std::erfc(-x / std::numbers::sqrt2) / 2;
        return reference::Expected{.value = x / (1 + std::exp(-x)), .error = 0x1p-19};
    };
    const std::string name = online_solution(aligned);
    EXPECT_TRUE(Trial(tested).passes_planned({.solution = name.c_str()}));
}

TEST_F(Tuning, AnEpilogueMayBeOnlyText) {
    OnlineEpilogue epilogue{
        .type = "Mine",
        .source =
            "struct Mine { float factor; WAVETILE_DEVICE float operator()(float sum, float bias, "
            "wavetile::Where at) const { return factor * sum + bias + at.row; } };",
        .inputs = {"f16"},
        .wants_where = true,
        .state_bytes = sizeof(float)};
    const OnlinePlan plan = require(online_gemm(odd, epilogue).plan({.split = Split::none}));
    const DeviceVector<f16> bias(std::vector<f16>(odd.n, f16(3)));
    const float factor = 2;
    Trial trial(fused_case(odd));
    trial.tested.epilogue = [](double sum, const reference::Coordinates& at) {
        return reference::Expected{.value = 2 * sum + 3 + static_cast<double>(at[1]), .gain = 2};
    };
    const auto run = [&](const Pointers& pointers, Workspace workspace, Stream stream) {
        return plan.run({pointers.first,
                         pointers.second,
                         pointers.output,
                         {per_column(bias.data())},
                         std::as_bytes(std::span(&factor, 1))},
                        workspace, stream);
    };
    EXPECT_TRUE(trial.passes_with({.workspace_bytes = plan.workspace_bytes(), .run = run}));
    EXPECT_TRUE(fails_with(plan.run({}), StatusCode::invalid_argument, "state has 0 bytes"));

    epilogue.state_bytes = 8;
    EXPECT_TRUE(fails_with(online_gemm(odd, epilogue).plan().status(), StatusCode::invalid_argument,
                           "disagrees with its state_bytes"));
}

TEST_F(Tuning, AGroupedGemmStoresTf32AsF32) {
    const auto grouped = require(OnlineGroupedGemm::create({odd}, orders, "tf32", "tf32"));
    const std::string name = grouped.solutions().taking.at(0).name;
    EXPECT_THAT(name, HasSubstr("_tf32_to_f32_"));
    EXPECT_TRUE(is_ok(grouped.plan(name).status()));
}

TEST_F(Tuning, PlanningUsesAStoredResultAndOnlyTheDevicesOwn) {
    const std::string name = online_solution(aligned);
    store(aligned, name,
          device().is_emulated ? "gfx908/120/AMD Instinct MI100" : "emulated sm_90a");
    EXPECT_EQ(require(Fused::plan(aligned)).chosen_by(), ChosenBy::estimate);
    EXPECT_EQ(tune::ResultsFile(path).entries().size(), 1U) << "a miss tuned";

    store(aligned, name);
    const auto plan = require(Fused::plan(aligned));
    EXPECT_EQ(plan.chosen_by(), ChosenBy::stored_result);
    EXPECT_EQ(plan.solution(), name);
    EXPECT_TRUE(passes(fused_case(aligned), {.shifts = {1, 1, 1}})) << "less aligned than planned";
    EXPECT_EQ(require(Fused::plan(aligned, {.uses_stored_result = false})).chosen_by(),
              ChosenBy::estimate);
    EXPECT_EQ(require(Opaque::plan(aligned)).chosen_by(), ChosenBy::estimate);
    EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Tuning, AStaleEntryIsSkippedByItself) {
    store(odd, "an_instance_of_long_ago");
    store(aligned, online_solution(aligned));
    for (int i = 0; i < 2; ++i) {
        EXPECT_EQ(require(Fused::plan(odd)).chosen_by(), ChosenBy::estimate);
    }
    EXPECT_THAT(warnings,
                testing::ElementsAre(HasSubstr("no instance named an_instance_of_long_ago")));
    EXPECT_EQ(require(Fused::plan(aligned)).chosen_by(), ChosenBy::stored_result);
}

TEST_F(Tuning, AMissTunesWhenAskedAndARestrictedSearchHasItsOwnKey) {
    const auto tuned = require(Opaque::plan(odd, {.workspace_limit = 0, .on_miss = OnMiss::tune}));
    EXPECT_EQ(tuned.chosen_by(), ChosenBy::measurement);
    const auto entries = tune::ResultsFile(path).entries();
    ASSERT_EQ(entries.size(), 1U);
    EXPECT_THAT(entries[0].problem, testing::EndsWith(" workspace_limit=0 built_in"));
    EXPECT_EQ(entries[0].solution, tuned.solution());
    EXPECT_TRUE(entries[0].is_complete);

    const ScopedVariable tuning("WAVETILE_TUNE", "1");
    EXPECT_EQ(require(Opaque::plan(odd, {.workspace_limit = 0})).chosen_by(),
              ChosenBy::stored_result);
    EXPECT_EQ(require(Opaque::plan({.m = 5, .n = 3, .k = 7})).chosen_by(), ChosenBy::measurement);
}

TEST_F(Tuning, ASearchWithTheEpiloguesInputsServesOnlySuchEpiloguesAndThemFirst) {
    // A search with no time takes the first solution.
    const std::string plain = require(solutions<BiasAndResidual>(aligned)).taking.back().name;
    store(aligned, plain);
    EXPECT_EQ(require(BiasAndResidual::plan(aligned)).solution(), plain);

    const TuneResult result = require(find_fastest<BiasAndResidual>(
        aligned, {.seconds = 0, .inputs = {per_column<f32>(nullptr), like_output<f16>(nullptr)}}));
    EXPECT_THAT(result.best.problem, testing::EndsWith(" types=f16>f16 inputs=2"));
    ASSERT_NE(result.best.solution, plain);
    EXPECT_EQ(require(BiasAndResidual::plan(aligned)).solution(), result.best.solution);
    EXPECT_EQ(require(BiasAndResidual::plan(aligned, {.workspace_limit = 1 << 30})).solution(),
              result.best.solution);
    EXPECT_EQ(require(Fused::plan(aligned)).solution(), plain);
}

TEST_F(Tuning, ASearchRefusesInputsThatTheEpilogueCannotHave) {
    const auto search = [](const std::vector<OnlineInput>& inputs) {
        return find_fastest<BiasAndResidual>(aligned, {.inputs = inputs}).status();
    };
    const OnlineInput bias = per_column<f32>(nullptr);
    EXPECT_TRUE(fails_with(search({bias}), StatusCode::invalid_argument, "reads 2 tensors"));
    EXPECT_TRUE(fails_with(search({bias, OnlineInput::of_layout(3, std::nullopt)}),
                           StatusCode::invalid_argument, "inputs[1] has elements of 3 bytes"));
}

TEST_F(Tuning, TheStandInReadsEachKindOfInputWithinItsOwnTensors) {
    detail::StandInEpilogue stand_in({with_strides<f64>(nullptr, {.row = 1000}),
                                      with_strides<f16>(nullptr, {.batch = 1000, .column = 7}),
                                      with_strides<f16>(nullptr, {.row = 1, .column = 1000}),
                                      absent<f16>()});
    require(stand_in.allocate(/*output_elements=*/100, /*copies=*/2));
    std::array<detail::Call, 3> runs{};
    for (detail::Call& run : runs) stand_in.bind(run);
    const auto& inputs = runs[0].inputs;
    EXPECT_EQ(inputs[0].strides, (Array<Long, 3>{0, 1, 0}));
    EXPECT_EQ(inputs[1].strides, (Array<Long, 3>{0, 0, 1}));
    EXPECT_TRUE(inputs[2].is_like_output);
    EXPECT_TRUE(inputs[3].is_absent);
    EXPECT_NE(runs[1].inputs[2].data, inputs[2].data);
    EXPECT_EQ(runs[2].inputs[2].data, inputs[2].data);
}

TEST_F(Tuning, WithNoTimeOneSolutionIsStillTimedAndChecked) {
    const TuneResult result = require(find_fastest<Fused>(aligned, {.seconds = 0}));
    EXPECT_FALSE(result.best.is_complete);
    EXPECT_EQ(result.trials.front().outcome, TuningTrial::Outcome::won);
    EXPECT_EQ(
        std::ranges::count(result.trials, TuningTrial::Outcome::out_of_time, &TuningTrial::outcome),
        std::ssize(result.trials) - 1);
    EXPECT_EQ(require(Fused::plan(aligned)).solution(), result.best.solution);
}

TEST_F(Tuning, AFastWrongCandidateLosesAndASlowOneIsDropped) {
    using Outcome = TuningTrial::Outcome;
    const detail::MatrixViews views(aligned, orders);
    auto tensors = require(detail::ScratchTensors::make(views.tensors(), detail::element_kind<f16>,
                                                        detail::element_kind<f16>, 100'000));
    EXPECT_EQ(tensors.copies(), 3);
    require(tensors.fill(detail::ScratchTensors::Values::reals));
    const OwnedStream stream = require(OwnedStream::create());

    // The host's delay counts as the device's where nothing is replayed, as on the emulator.
    const auto contestant = [](Long k, int milliseconds) -> detail::Contestant {
        return [=](const Array<const void*, 3>& pointers, Stream into) {
            std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
            return Opaque::run(
                {.m = aligned.m, .n = aligned.n, .k = k, .lda = aligned.k, .ldb = aligned.k},
                {static_cast<const f16*>(pointers[0]), static_cast<const f16*>(pointers[1]),
                 static_cast<f16*>(const_cast<void*>(pointers[2]))},
                into);
        };
    };
    require(contestant(aligned.k, 0)(tensors.pointers(0), stream.get()));
    detail::Contest contest(tensors, stream.get(), /*is_emulated=*/true);
    TuningTrial short_by_one, right, slow, broken;
    contest.enter(right, contestant(aligned.k, 400));
    contest.enter(slow, contestant(aligned.k, 1500));
    contest.enter(short_by_one, contestant(aligned.k - 1, 0));
    contest.enter(broken, contestant(-1, 0));
    EXPECT_EQ(require(contest.winner(contestant(aligned.k, 0))), &right);
    EXPECT_EQ(short_by_one.outcome, Outcome::wrong);
    EXPECT_EQ(slow.outcome, Outcome::dropped);
    EXPECT_EQ(broken.outcome, Outcome::failed);
}

/// The winner among ten candidates that only wait. All take about as long on their first run. After
/// that the favourite, number 0, is the slowest until the final, and number 7 the fastest.
Long winner_if_favourites_final_takes(int final_milliseconds) {
    const detail::MatrixViews views(odd, orders);
    auto tensors = require(detail::ScratchTensors::make(views.tensors(), detail::element_kind<f16>,
                                                        detail::element_kind<f16>, 0));
    const auto waiting = [](const auto& milliseconds_of_run) -> detail::Contestant {
        return [=, runs = std::make_shared<int>()](const Array<const void*, 3>&, Stream) {
            std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds_of_run((*runs)++)));
            return Status{};
        };
    };
    // The first run, and then the samples in heats of nine and of five.
    constexpr int runs_before_final = 1 + 3 + 5;
    detail::Contest contest(tensors, nullptr, /*is_emulated=*/true);
    std::array<TuningTrial, 10> trials;
    contest.enter(trials[0], waiting([=](int run) {
                      if (run == 0) return 260;
                      return run < runs_before_final ? 30 : final_milliseconds;
                  }));
    for (int i = 1; i < std::ssize(trials); ++i) {
        const int first = i == 7 ? 240 : 250;
        const int later = i == 7 ? 10 : 20;
        contest.enter(trials.at(i), waiting([=](int run) { return run == 0 ? first : later; }));
    }
    require(contest.rerun_leaders());
    return require(contest.winner(waiting([](int /*run*/) { return 0; }))) - trials.data();
}

TEST_F(Tuning, TheFavouriteHasAByeToTheFinalAndNoFurther) {
    if (!device().is_emulated) GTEST_SKIP() << "a GPU's replays leave out the host's delays";
    EXPECT_EQ(winner_if_favourites_final_takes(1), 0);
    EXPECT_EQ(winner_if_favourites_final_takes(30), 7);
}

}  // namespace
}  // namespace wavetile::test
