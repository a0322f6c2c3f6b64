// What the drivers print: the original lines, the init methods' values, and the verdict.
#include <gmock/gmock.h>

#include <set>

#include "run_driver.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Gt;
using testing::HasSubstr;
using testing::Le;
using testing::MatchesRegex;
using testing::SizeIs;
using testing::StartsWith;

TEST(DriverOutput, HasTheOriginalLinesOnce) {
    const Device device = *current_device();
    const DriverRun run = run_driver(Driver::forward, "1 5 1 4 0 3 2 5 8 3 2 9 7 2 1 1 3 1 0 2 4");
    std::vector<testing::Matcher<std::string>> expected{
        "layout: 1",
        "in: dim 4, lengths {2, 9, 7, 8}, strides {504, 56, 8, 1}",
        "wei: dim 4, lengths {5, 3, 2, 8}, strides {48, 16, 8, 1}",
        "out: dim 4, lengths {2, 5, 8, 5}, strides {200, 40, 5, 1}",
        "InLeftPads size 2, {1, 0, }",
        "InRightPads size 2, {2, 4, }",
        "ConvStrides size 2, {2, 1, }",
        "ConvDilations size 2, {1, 3, }",
        "device_convolution_forward_implicit_gemm_v4r4r4_xdlops_nhwc_kyxc_nhwk",
        StartsWith(std::string("device: ") + device.name),
        "types: f16 inputs, f32 sums, f16 result",
        MatchesRegex("instance: .+"),
        MatchesRegex(R"(a_k0_m_k1_grid_desc\{[0-9]+, 80, [0-9]+\})"),
        MatchesRegex(R"(b_k0_n_k1_grid_desc\{[0-9]+, 5, [0-9]+\})"),
        "c_m_n_grid_desc{ 80, 5}",
        MatchesRegex(
            R"(launch_and_time_kernel: grid_dim \{[0-9]+, 1, 1\}, block_dim \{[0-9]+, 1, 1\} )"),
        "Start running 3 times...",
        MatchesRegex(std::string("Average time : [0-9.e+-]+ ms, [0-9.e+-]+ TFlop/s") +
                     (device.is_emulated ? R"( \(emulated on the CPU\))" : "")),
        "error: 0",
        MatchesRegex("max_diff: 0, -?[0-9]+, -?[0-9]+"),
        "verification: passed, all 400 outputs"};
    if (!device.is_emulated) expected.insert(expected.end() - 5, "Warm up");
    EXPECT_THAT(run.lines(), testing::ElementsAreArray(expected)) << run;
}

TEST(DriverOutput, GivesLengthsInStorageOrder) {
    EXPECT_EQ(
        run_driver(Driver::forward, "0 4 0 0 0 1 2 5 8 3 2 9 7 1 1 1 1 0 0 0 0").after("in: "),
        "dim 4, lengths {2, 8, 9, 7}, strides {504, 63, 7, 1}");
    const DriverRun run = run_driver(Driver::gemm, "6 6 0 0 0 1 2 3 5");
    EXPECT_EQ(run.after("a: "), "dim 2, lengths {5, 2}, strides {2, 1}");
    EXPECT_EQ(run.after("b: "), "dim 2, lengths {5, 3}, strides {3, 1}");
    EXPECT_EQ(run.after("c: "), "dim 2, lengths {3, 2}, strides {2, 1}");
}

TEST(DriverOutput, TheRateFollowsFromTheTime) {
    const auto words =
        split(run_driver(Driver::backward_data, "1 1 0 5 0 2 2 5 8 3 2 9 7 2 1 1 1 0 0 0 0")
                  .after("Average time : "),
              ' ');
    ASSERT_GE(words.size(), 3);
    const double flops = 2.0 * 2 * 5 * 4 * 6 * 8 * 3 * 2;
    EXPECT_NEAR(std::stod(words[0]) * std::stod(words[2]) * 1e9 / flops, 1, 1e-4);
}

TEST(DriverOutput, TheDefaultsAreF16AndTheFirstDevice) {
    const DriverRun run = run_as_typed(Driver::gemm, "0 0 1 5 0 1 3 1 5");
    expect_verified(run);
    EXPECT_THAT(run.after("types: "), StartsWith("f16 inputs"));
    const Device device = *current_device();
    const Target target = device.is_emulated ? detail::built_targets[0] : device.target;
    EXPECT_THAT(run.after("device: "), HasSubstr(facts_of(target).name));
}

std::vector<std::string> log_of(Driver driver, const std::string& arguments) {
    const std::vector<std::string> lines = run_driver(driver, arguments).lines();
    return {lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 4), lines.end()};
}

TEST(DriverOutput, LogHasTheOriginalLabels) {
    // Ones, in a 1x2 filter over a 1x3 image.
    const std::string ones = " 1 1 1 1 1 1 1 1 2 1 3 1 1 1 1 0 0 0 0";
    EXPECT_THAT(log_of(Driver::forward, "1 5" + ones),
                ElementsAre("in : 1,1,1", "wei: 1,1", "out_host  : 2,2", "out_device: 2,2"));
    EXPECT_THAT(log_of(Driver::backward_data, "1 1" + ones),
                ElementsAre("out: 1,1", "wei: 1,1", "in_host  : 1,2,1", "in_device: 1,2,1"));
    EXPECT_THAT(log_of(Driver::backward_weight, "1 1" + ones),
                ElementsAre("out: 1,1", "in : 1,1,1", "wei_device: 2,2", "wei_host  : 2,2"));
    EXPECT_THAT(log_of(Driver::gemm, "0 0 1 1 1 1 1 2 3"),
                ElementsAre("a: 1,1,1", "b: 1,1,1,1,1,1", "c_host  : 3,3", "c_device: 3,3"));
}

TEST(DriverOutput, LogNeedsVerify) {
    const DriverRun run = run_driver(Driver::gemm, "0 0 0 1 1 1 1 2 3");
    EXPECT_EQ(run.exit_status, 0);
    EXPECT_THAT(run.lines().back(), StartsWith("Average time"));
    EXPECT_EQ(run.errors, "warning: log is ignored, since verify is 0\n");
}

struct LoggedInputs {
    std::vector<double> upper;
    std::vector<double> lower;
};

LoggedInputs logged_inputs(Driver driver, int init, const std::string& options = "") {
    // The filter's lengths are all odd, so that its indices' sum alternates along its memory.
    const std::string sizes = driver == Driver::gemm ? "9 9 29" : "1 5 7 3 3 9 9 1 1 1 1 0 0 0 0";
    const DriverRun run =
        run_driver(driver, "1 1 1 " + std::to_string(init) + " 1 1 " + sizes + options);
    expect_verified(run);
    const auto values = [lines = run.lines()](std::size_t from_end) {
        const std::string& line = lines.at(lines.size() - from_end);
        std::vector<double> numbers;
        for (const auto& text : split(line.substr(line.find(':') + 1), ',')) {
            numbers.push_back(std::stod(text));
        }
        return numbers;
    };
    return {.upper = values(4), .lower = values(3)};
}

std::set<double> distinct(const std::vector<double>& values) {
    return {values.begin(), values.end()};
}

/// Many different values, all within the range.
void expect_spread(const std::vector<double>& values, double low, double high) {
    EXPECT_THAT(distinct(values), AllOf(SizeIs(Gt(50)), Each(AllOf(Ge(low), Le(high)))));
}

TEST(DriverInit, Methods0To4GiveZerosOnesAndIntegers) {
    const std::set<double> zeros{0};
    const std::set<double> ones{1};
    const std::set<double> integers{-5, -4, -3, -2, -1, 0, 1, 2, 3, 4};
    const std::vector<std::pair<std::set<double>, std::set<double>>> methods{
        {zeros, zeros}, {ones, ones}, {ones, integers}, {integers, ones}, {integers, integers}};
    for (const Driver driver : {Driver::forward, Driver::backward_data, Driver::gemm}) {
        for (int init = 0; init < std::ssize(methods); ++init) {
            const auto [first, second] = logged_inputs(driver, init);
            EXPECT_EQ(std::pair(distinct(first), distinct(second)), methods[init]) << init;
        }
    }
    const auto [output_gradient, input] = logged_inputs(Driver::backward_weight, 2);
    EXPECT_EQ(std::pair(distinct(input), distinct(output_gradient)), methods[2]);
}

TEST(DriverInit, Method5GivesReals) {
    for (const auto& [first, second] :
         {logged_inputs(Driver::forward, 5), logged_inputs(Driver::gemm, 9)}) {
        expect_spread(first, 0, 1);
        expect_spread(second, -0.5, 0.5);
    }
    const auto [output_gradient, input] = logged_inputs(Driver::backward_weight, 5);
    expect_spread(output_gradient, -0.1, 0.1);
    expect_spread(input, -0.1, 0.1);
    expect_spread(logged_inputs(Driver::forward, 5, " --type i8").lower, -64, 64);
}

TEST(DriverInit, AnyOtherMethodAlternatesTheFiltersSigns) {
    for (const int init : {6, -1}) {
        auto [input, filter] = logged_inputs(Driver::forward, init);
        for (std::size_t i = 1; i < filter.size(); i += 2) filter[i] = -filter[i];
        EXPECT_THAT(distinct(input), ElementsAre(1, 2, 3, 4));
        EXPECT_THAT(distinct(filter), ElementsAre(1, 2, 3, 4));
    }
}

TEST(DriverInit, ZerosComeWithAWarning) {
    EXPECT_THAT(run_driver(Driver::gemm, "0 0 0 0 0 1 3 1 5").after("note: "),
                HasSubstr("all zeros"));
    EXPECT_THAT(run_driver(Driver::gemm, "0 0 1 0 0 1 3 1 5").after("verification: "),
                HasSubstr("proves nothing"));
}

TEST(DriverVerdict, AMismatchFails) {
    expect_verified(run_with_fault(Fault::none));
    const DriverRun run = run_with_fault(Fault::wrong_element);
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_EQ(run.after("error: "), "1");
    EXPECT_EQ(run.after("max_diff: "), "1, 7, 8");
    EXPECT_THAT(run.after("verification: "), StartsWith("FAILED, 1 wrong in 6 outputs"));
    EXPECT_THAT(run.errors, HasSubstr("does not match"));
}

TEST(DriverVerdict, ANanOrAnUnwrittenElementFails) {
    for (const Fault fault : {Fault::nan, Fault::unwritten_element}) {
        const DriverRun run = run_with_fault(fault);
        EXPECT_EQ(run.exit_status, 1);
        EXPECT_THAT(run.after("verification: "), AllOf(StartsWith("FAILED"), HasSubstr("1 NaN")));
    }
}

TEST(DriverVerdict, AFailedLaunchFails) {
    const DriverRun run = run_with_fault(Fault::failed_launch);
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_EQ(run.errors, "gemm_driver_offline: the launch failed\n");
}

TEST(DriverHelp, ExplainsEveryArgument) {
    const std::string leading = "layout algo verify init log repeat ";
    const std::string convolution = "N K C Y X Hi Wi Sy Sx Dy Dx LeftPy LeftPx RightPy RightPx";
    for (const auto& [driver, names] :
         {std::pair{Driver::forward, convolution},
          {Driver::backward_data, convolution},
          {Driver::backward_weight, convolution + " desired_grid_size"},
          {Driver::gemm, "M N K M01 N01"}}) {
        const DriverRun help = run_as_typed(driver, "--help");
        EXPECT_EQ(help.exit_status, 0);
        for (const std::string& name : split(leading + names + " --type --target", ' ')) {
            EXPECT_THAT(help.after("  " + name + ' '), testing::ContainsRegex("[A-Za-z][a-z]+ "));
        }
        const std::string example = help.out.substr(help.out.rfind("_offline ") + 9);
        expect_verified(run_driver(driver, split(example, '\n').front()));
    }
}

}  // namespace
}  // namespace wavetile::test
