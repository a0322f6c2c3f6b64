// Every algorithm of every driver, in every type, on small problems with odd and unequal sizes.
#include <gmock/gmock.h>

#include <map>

#include "run_driver.hpp"

namespace wavetile::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// N K C Y X Hi Wi, strides, dilations and pads.
const std::string odd_convolution = "3 19 7 3 2 11 9 2 1 1 2 1 0 2 1";
// Channels that suit the widest loads.
const std::string aligned_convolution = "2 64 32 3 3 8 8 1 1 1 1 1 1 1 1";

struct Algorithm {
    Driver driver;
    std::string layout_and_number;
    std::string name_suffix;
    /// The line that gives the GEMM's M and N on the odd problem. They show the operands' order.
    std::string sizes;
};

std::vector<Algorithm> every_algorithm() {
    // The odd convolution has 3 * 6 * 8 = 144 output pixels, and 3 * 2 * 7 = 42 weights a filter.
    using enum Driver;
    return {
        {forward, "0 0", "v4r4_dlops_nchw_kcyx_nkhw", "{ 19, 144}"},
        {forward, "1 1", "v4r4r2_dlops_nhwc_kyxc_nhwk", "{ 144, 19}"},
        {forward, "0 2", "v6r1_dlops_nchw_kcyx_nkhw", "{ 19, 144}"},
        {forward, "0 3", "v5r1_dlops_nchw_kcyx_nkhw", "{ 19, 144}"},
        {forward, "0 4", "v4r4r2_xdlops_nchw_kcyx_nkhw", "{ 19, 144}"},
        {forward, "1 5", "v4r4r4_xdlops_nhwc_kyxc_nhwk", "{ 144, 19}"},
        {backward_data, "1 0", "v4r1_xdlops_nhwc_kyxc_nhwk", "{ 7, "},
        {backward_data, "1 1", "v4r1r2_xdlops_nhwc_kyxc_nhwk", ", 7}"},
        {backward_weight, "0 0", "v4r4r2_xdlops_nchw_kcyx_nkhw", "{ 19, 42}"},
        {backward_weight, "1 1", "v4r4r4_xdlops_nhwc_kyxc_nhwk", "{ 42, 19}"},
        {backward_weight, "0 2", "v4r4r2_xdlops_atomic_nchw_kcyx_nkhw", "{ 19, 42}"},
        {backward_weight, "1 3", "v4r4r4_xdlops_atomic_nhwc_kyxc_nhwk", "{ 42, 19}"},
        {backward_weight, "1 4", "v4r4r5_xdlops_atomic_nhwc_kyxc_nhwk", "{ 19, 42}"},
        {gemm, "0 0", "mk_kn_mn", "{ 37, 21}"},
        {gemm, "1 1", "mk_nk_mn", "{ 37, 21}"},
        {gemm, "2 2", "km_kn_mn", "{ 37, 21}"},
        {gemm, "3 3", "km_nk_mn", "{ 37, 21}"},
        {gemm, "4 4", "mk_kn_nm", "{ 21, 37}"},
        {gemm, "5 5", "mk_nk_nm", "{ 21, 37}"},
        {gemm, "6 6", "km_kn_nm", "{ 21, 37}"},
        {gemm, "7 7", "km_nk_nm", "{ 21, 37}"},
    };
}

DriverRun run_odd(const Algorithm& algorithm, const std::string& type) {
    const std::string sizes = algorithm.driver == Driver::gemm ? "37 21 133" : odd_convolution;
    return run_driver(algorithm.driver,
                      algorithm.layout_and_number + " 1 5 0 1 " + sizes + " --type " + type);
}

TEST(DriverAlgorithms, HaveTheOriginalNamesAndOperandOrders) {
    const std::map<Driver, std::string> prefixes{
        {Driver::forward, "device_convolution_forward_implicit_gemm_"},
        {Driver::backward_data, "device_convolution_backward_data_implicit_gemm_"},
        {Driver::backward_weight, "device_convolution_backward_weight_implicit_gemm_"},
        {Driver::gemm, "device_gemm_xdlops_"}};
    for (const Algorithm& algorithm : every_algorithm()) {
        const DriverRun run = run_odd(algorithm, "f16");
        EXPECT_THAT(run.lines(),
                    testing::Contains(prefixes.at(algorithm.driver) + algorithm.name_suffix))
            << run;
        EXPECT_THAT(run.after("c_m_n_grid_desc"), HasSubstr(algorithm.sizes)) << run;
        EXPECT_THAT(run.errors, IsEmpty());
    }
}

class DriverTypes : public testing::TestWithParam<std::string> {};

TEST_P(DriverTypes, VerifyWithEveryAlgorithm) {
    for (const Algorithm& algorithm : every_algorithm()) {
        const DriverRun run = run_odd(algorithm, GetParam());
        expect_verified(run);
        EXPECT_THAT(run.after("types: "), testing::StartsWith(GetParam() + " inputs"));
    }
}

INSTANTIATE_TEST_SUITE_P(All, DriverTypes,
                         testing::Values("f16", "bf16", "f32", "tf32", "f64", "i8", "e4m3", "e5m2",
                                         "e4m3_fnuz", "e5m2_fnuz"),
                         [](const auto& type) { return type.param; });

TEST(DriverAlgorithms, VerifyOnAlignedProblemsWhenRepeated) {
    for (const Algorithm& algorithm : every_algorithm()) {
        const std::string sizes =
            algorithm.driver == Driver::gemm ? "128 64 192" : aligned_convolution;
        expect_verified(
            run_driver(algorithm.driver, algorithm.layout_and_number + " 1 4 0 2 " + sizes));
    }
}

TEST(DriverAlgorithms, TakeOtherSpellingsOfTypes) {
    const Algorithm algorithm = every_algorithm().front();
    EXPECT_EQ(run_odd(algorithm, "fp32").after("types: "), "f32 inputs, f32 sums, f32 result");
    EXPECT_EQ(run_odd(algorithm, "int8").after("types: "), "i8 inputs, i32 sums, i32 result");
}

TEST(DriverAlgorithms, SaySoWhereTheyShareAKernel) {
    const DriverRun dlops = run_driver(Driver::forward, "0 2 0 5 0 1 " + odd_convolution);
    const DriverRun xdlops = run_driver(Driver::forward, "0 4 0 5 0 1 " + odd_convolution);
    EXPECT_EQ(dlops.after("note: "), "algorithms 0, 2 and 3 share one kernel");
    EXPECT_THAT(xdlops.out, Not(HasSubstr("note: ")));
    EXPECT_NE(dlops.after("instance: "), xdlops.after("instance: "));
}

TEST(DriverAlgorithms, Backward5IsAnAliasOf1) {
    const DriverRun alias = run_driver(Driver::backward_data, "1 5 1 5 0 1 " + odd_convolution);
    expect_verified(alias);
    EXPECT_THAT(alias.out, HasSubstr("v4r1r2_xdlops_nhwc_kyxc_nhwk"));
    EXPECT_EQ(alias.errors, "warning: algo 5 is taken as an alias of algo 1\n");
}

TEST(DriverAlgorithms, BackwardDataWritesPixelsThatNoTapReaches) {
    expect_verified(run_driver(Driver::backward_data, "1 1 1 4 0 1 2 5 3 1 1 7 8 2 3 1 1 0 0 0 0"));
}

TEST(DriverAlgorithms, DesiredGridSizeSplitsTheWeightGradient) {
    const auto blocks = [](const std::string& algorithm, const char* desired) {
        const DriverRun run =
            run_driver(Driver::backward_weight,
                       "1 " + algorithm + " 1 5 0 1 4 5 3 1 1 19 21 1 1 1 1 0 0 0 0 " + desired);
        expect_verified(run);
        // The GEMM's grid follows its descriptors. Other launches may come before and after.
        const std::string label = "grid_dim {";
        const std::size_t grid = run.out.find(label, run.out.find("c_m_n_grid_desc"));
        return std::stoi(run.out.substr(grid + label.size()));
    };
    EXPECT_EQ(blocks("3", "1"), 1);
    EXPECT_EQ(blocks("3", "5"), 5);
    EXPECT_EQ(blocks("1", "5"), 1);
}

TEST(DriverAlgorithms, GemmAcceptsTheTileGroupingFactors) {
    const DriverRun run = run_driver(Driver::gemm, "0 0 1 5 0 1 3 1 5 4 4");
    expect_verified(run);
    EXPECT_THAT(run.errors, HasSubstr("M01 and N01 are ignored"));
}

}  // namespace
}  // namespace wavetile::test
