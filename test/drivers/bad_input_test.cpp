// Bad input gets one line that names the argument and the cause, and a non-zero exit.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "run_driver.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::test {
namespace {

const std::vector<std::string> conv_names = split(
    "layout algo verify init log repeat N K C Y X Hi Wi Sy Sx Dy Dx LeftPy LeftPx RightPy RightPx",
    ' ');

/// A line that every convolution driver takes, with some arguments replaced.
std::string conv_line(const std::map<std::string, std::string>& changes = {}) {
    const auto values = split("1 1 1 5 0 1 2 4 4 3 3 8 8 1 1 1 1 1 1 1 1", ' ');
    std::string line;
    for (std::size_t i = 0; i < values.size(); ++i) {
        line += i > 0 ? " " : "";
        line += changes.contains(conv_names[i]) ? changes.at(conv_names[i]) : values[i];
    }
    return line;
}

void expect_refusal(Driver driver, const std::string& arguments, const std::string& cause) {
    const DriverRun run = run_as_typed(driver, arguments);
    EXPECT_EQ(run.exit_status, 1) << run;
    EXPECT_EQ(run.out, "") << run;
    EXPECT_THAT(split(run.errors, '\n'), testing::ElementsAre(testing::HasSubstr(": " + cause)))
        << run;
}

void expect_conv_refusal(const std::map<std::string, std::string>& changes,
                         const std::string& cause) {
    for (const Driver driver : {Driver::forward, Driver::backward_data, Driver::backward_weight}) {
        expect_refusal(driver, conv_line(changes), cause);
    }
}

TEST(DriverBadInput, TheWrongCount) {
    expect_refusal(Driver::forward, "", "layout is missing: expected 21 arguments but got 0");
    expect_refusal(Driver::backward_data, "1 1 0 0 0 1 2 4 4 3 3", "Hi is missing");
    expect_refusal(Driver::forward, conv_line() + " -7",
                   "RightPx must be the last: expected 21 arguments but got 22");
    expect_refusal(Driver::backward_weight, conv_line() + " 7 7",
                   "desired_grid_size must be the last: expected 21 or 22 arguments but got 23");
    expect_refusal(Driver::gemm, "0 0 0 0 0 1 2 3 4 1", "N01 is missing: expected 9 or 11");
}

TEST(DriverBadInput, NotAnInteger) {
    for (const std::string& name : conv_names) {
        expect_refusal(Driver::forward, conv_line({{name, "x"}}), name + " is \"x\", which is not");
    }
    for (const std::string text : {"", "8.0", "-8.5", "8x", "0x8", "1e3", "-"}) {
        expect_conv_refusal({{"Hi", text}}, "Hi is \"" + text + "\", which is not an integer");
    }
    expect_conv_refusal({{"Hi", "8\n8"}}, "Hi is \"8?8\"");
}

TEST(DriverBadInput, ZeroOrNegative) {
    for (const std::string& name : split("repeat N K C Y X Hi Wi Sy Sx Dy Dx", ' ')) {
        expect_conv_refusal({{name, "0"}}, name + " is 0, but must be at least 1");
        expect_conv_refusal({{name, "-3"}}, name + " is -3, but must be at least 1");
    }
    for (const std::string& name : split("LeftPy LeftPx RightPy RightPx", ' ')) {
        expect_conv_refusal({{name, "-1"}}, name + " is -1, but must be at least 0");
    }
    expect_refusal(Driver::backward_weight, conv_line() + " -1", "desired_grid_size is -1");
    expect_refusal(Driver::gemm, "0 0 0 0 0 1 2 0 4", "N is 0, but must be at least 1");
}

TEST(DriverBadInput, Overflow) {
    const std::string huge(30, '9');
    const std::string largest = "2147483647";
    expect_conv_refusal({{"K", huge}}, "K is " + huge + ", but must be at most " + largest);
    expect_conv_refusal({{"K", '-' + huge}}, "K is -" + huge + ", but must be at least 1");
    expect_conv_refusal({{"Sx", "2147483648"}}, "Sx is 2147483648, but must be at most");
    expect_conv_refusal({{"Hi", largest}, {"Wi", largest}},
                        "Wi is " + largest + ", which makes the size of the input overflow");
    expect_conv_refusal({{"LeftPy", largest}, {"RightPx", largest}},
                        "Wo (from Wi, LeftPx and RightPx) is");
    expect_refusal(Driver::gemm, "0 0 0 0 0 1 " + largest + " 1 " + largest,
                   "K is " + largest + ", which makes the size of A overflow");
}

TEST(DriverBadInput, AFilterLargerThanThePaddedInput) {
    expect_conv_refusal({{"Y", "11"}}, "Y is 11 and spans 11, more than the padded input's 10");
    expect_conv_refusal({{"Dx", "5"}}, "X is 3 and spans 11");
}

TEST(DriverBadInput, MoreMemoryThanThereIs) {
    expect_conv_refusal({{"Hi", "2000000000"}, {"Wi", "9000"}},
                        "Hi is 2000000000, and the tensors need");
    expect_refusal(Driver::gemm, "0 0 0 0 0 1 9000000 8000000 1",
                   "M is 9000000, and the tensors need");
}

TEST(DriverBadInput, AnUnknownLayoutOrAlgorithm) {
    expect_conv_refusal({{"layout", "2"}}, "layout is 2, but must be 0 (NCHW) or 1 (NHWC)");
    expect_conv_refusal({{"algo", "6"}}, "algo is 6, but must be from 0 to ");
    expect_conv_refusal({{"algo", "-1"}}, "algo is -1, but must be from 0 to ");
    expect_refusal(Driver::backward_data, conv_line({{"algo", "2"}}),
                   "algo is 2, but must be from 0 to 1, or 5");
    expect_refusal(Driver::backward_weight, conv_line({{"algo", "5"}}), "algo is 5, but must");
    expect_refusal(Driver::gemm, "8 8 0 0 0 1 2 3 4", "layout is 8, but must be from 0 to 7");
}

TEST(DriverBadInput, AnAlgorithmWithTheWrongLayout) {
    expect_refusal(
        Driver::forward, conv_line({{"algo", "4"}}),
        "algo is 4 (v4r4r2_xdlops_nchw_kcyx_nkhw), which needs layout 0, but layout is 1");
    expect_refusal(Driver::backward_data, conv_line({{"layout", "0"}, {"algo", "5"}}),
                   "algo is 5 (");
    expect_refusal(Driver::gemm, "1 2 0 0 0 1 2 3 4", "algo is 2, but must equal layout");
}

TEST(DriverBadInput, ABadOption) {
    expect_refusal(Driver::forward, conv_line() + " --type f17",
                   "--type is \"f17\", but must be f16");
    expect_refusal(Driver::forward, conv_line() + " --target gfx1", "--target is \"gfx1\", but");
    expect_refusal(Driver::forward, conv_line() + " --type", "--type");
    expect_refusal(Driver::forward, conv_line() + " --fast", "\"--fast\" is neither");
}

TEST(DriverBadInput, ATargetThatIsNotThere) {
    const Device device = *current_device();
    const auto is_built = [](Target target) {
        return std::ranges::count(detail::built_targets, target) > 0;
    };
    for (const Target target : all_targets) {
        const bool has_kernels =
            is_built(target) || (target == Target::sm_90a && is_built(Target::sm_80));
        const bool is_there = device.is_emulated ? has_kernels : target == device.target;
        const std::string arguments = conv_line() + " --target " + facts_of(target).name;
        if (is_there) {
            expect_verified(run_as_typed(Driver::forward, arguments));
        } else {
            expect_refusal(Driver::forward, arguments, "--target");
        }
    }
}

TEST(DriverBadInput, AFullDisk) {
    const DriverRun run = run_as_typed(Driver::forward, conv_line(), "/dev/full");
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_THAT(run.errors, testing::HasSubstr("could not be written"));
}

}  // namespace
}  // namespace wavetile::test
