// Views of a user's own in the stock kernels, transposed convolution, and tilings that a user
// picks.
#include "op/harness.hpp"
#include "wavetile/conv.hpp"
#include "wavetile/epilogues.hpp"
#include "wavetile/view_gemm.hpp"

namespace wavetile::test {

/// Padding that wraps round.
struct Circular {
    static constexpr int lower_rank = 1;
    static constexpr int upper_rank = 1;
    int lower_length;
    int margin;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr Long length() const {
        return lower_length + 2 * margin;
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr Array<Index, 1> lower(const Array<Index, 1>& index) const {
        return {(index[0] + lower_length - margin) % lower_length};
    }
};

namespace {

/// Small whole numbers, whose sums are exact in every order.
std::vector<f16> whole_numbers(Long count) {
    std::vector<f16> values(count);
    reference::fill(
        values.data(), count,
        reference::UniformInteger{.low = -2, .high = 2, .seed = static_cast<UnsignedLong>(count)});
    return values;
}

/// Runs with no plan, and with a split plan, whose instance it returns.
template <class Problem>
std::string expect_product(const Problem& problem, const std::vector<f16>& a,
                           const std::vector<f16>& b, const std::vector<float>& expected) {
    using Operation = ViewGemm<Types<f16, f32>>;
    const DeviceVector<f16> a_device(a), b_device(b);
    const DeviceVector<float> direct(expected.size()), planned(expected.size());
    EXPECT_TRUE(is_ok(Operation::run(problem, {a_device.data(), b_device.data(), direct.data()})));
    EXPECT_EQ(direct.download(), expected);

    const auto plan = require(Operation::plan(problem, {.split = Split::split_k, .parts = 2}));
    const DeviceBuffer workspace = require(DeviceBuffer::allocate(plan.workspace_bytes()));
    EXPECT_TRUE(is_ok(plan.run({a_device.data(), b_device.data(), planned.data()}, workspace)));
    EXPECT_EQ(planned.download(), expected);
    return plan.instance();
}

TEST(View, ATensorContractionGetsAFastKernel) {
    // d[q][i][n][j] = the sum over p and r of a[i][p][j][r] * b[q][p][r][n]
    constexpr Long q = 2, i = 3, j = 64, p = 3, r = 64, n = 72;
    const auto a = whole_numbers(i * p * j * r), b = whole_numbers(q * p * r * n);
    std::vector<float> expected(q * i * n * j);
    for (Long at = 0; at < q * i * n * j; ++at) {
        for (Long k = 0; k < p * r; ++k) {
            expected[at] += a[((at / (n * j) % i * p + k / r) * j + at % j) * r + k % r] *
                            b[(at / (i * n * j) * p * r + k) * n + at / j % n];
        }
    }
    const ViewProblem problem{packed(i, p, j, r) | merge(dims<0, 2>, dims<1, 3>),
                              packed(q, p, r, n) | merge(dims<0>, dims<3>, dims<1, 2>),
                              packed(q, i, n, j) | merge(dims<0>, dims<1, 3>, dims<2>)};
    EXPECT_THAT(expect_product(problem, a, b, expected), testing::Not(testing::EndsWith("_far")));
}

TEST(View, AUsersTransformAndASwizzledOutputRunInTheStockKernel) {
    constexpr int width = 70, channels = 24, taps = 3, filters = 32;
    const auto x = whole_numbers(Long{width} * channels),
               w = whole_numbers(Long{filters} * taps * channels);
    std::vector<float> expected(Long{width} * filters);
    for (int at = 0; at < width * filters; ++at) {
        const int position = at / filters, filter = at % filters;
        for (int k = 0; k < taps * channels; ++k) {
            expected[position * filters + (filter ^ position % 4 * 8)] +=
                x[(position + k / channels + width - 1) % width * channels + k % channels] *
                w[filter * taps * channels + k];
        }
    }
    const ViewProblem problem{
        packed(width, channels) | transform<0>(Circular{width, 1}) | window<0>(taps) |
            merge(dims<0>, dims<1, 2>),
        packed(filters, taps * channels),
        packed(width, filters) | swizzle<0, SwizzlePattern{.chunk = 8, .phases = 4}>()};
    expect_product(problem, x, w, expected);

    const DeviceVector<f16> any(x);
    using Fused = ViewGemm<f16, Tiling{}, Residual<>>;
    EXPECT_TRUE(fails_with(
        Fused::run(problem, {any.data(), any.data(), any.data(), {like_output(any.data())}}),
        StatusCode::unsupported, "inputs[0] is like_output"));

    auto mismatched = problem;
    mismatched.b = packed(filters, 71);
    EXPECT_TRUE(fails_with(ViewGemm<Types<f16, f32>>::run(mismatched, {}),
                           StatusCode::invalid_argument, "a and b disagree on k: 72 against 71"));

    // The view's own lengths are as they were: only the tensor under it is too long.
    auto far = problem;
    far.a.below.below.below = packed(Long{1} << 31, channels);
    EXPECT_TRUE(fails_with(ViewGemm<Types<f16, f32>>::run(far, {}), StatusCode::unsupported,
                           "a does not fold, so no dimension along its chain may exceed "
                           "2147483647, but one is 2147483648"));
}

TEST(ConvTranspose, ScattersEachInputOverTheFilter) {
    const ConvTransposeProblem<1> problem{.batch = 2,
                                          .in_channels = 6,
                                          .out_channels = 4,
                                          .groups = 2,
                                          .input = {5},
                                          .filter = {3},
                                          .stride = {3},
                                          .dilation = {2},
                                          .pad_before = {2},
                                          .pad_after = {1},
                                          .output_padding = {2}};
    constexpr Long length = 16;
    ASSERT_EQ(problem.output()[0], length);
    const auto x = whole_numbers(Long{2} * 6 * 5), w = whole_numbers(Long{6} * 2 * 3);
    std::vector<float> expected(Long{2} * 4 * length);
    for (int from = 0; from < 2 * 6 * 5; ++from) {
        const int image = from / 30, channel = from / 5 % 6;
        for (int weight = 0; weight < 2 * 3; ++weight) {
            const int position = from % 5 * 3 + weight % 3 * 2 - 2;
            if (position >= 0 && position < length) {
                expected[(image * 4 + channel / 3 * 2 + weight / 3) * length + position] +=
                    x[from] * w[channel * 6 + weight];
            }
        }
    }
    using Operation = ConvTranspose<Types<f16, f32>, Nchw, Tiling{.loads = Loads::narrow}>;
    const DeviceVector<f16> x_device(x), w_device(w);
    const DeviceVector<float> direct(expected.size()), planned(expected.size());
    EXPECT_TRUE(is_ok(Operation::run(problem, {x_device.data(), w_device.data(), direct.data()})));
    EXPECT_EQ(direct.download(), expected);
    EXPECT_TRUE(is_ok(
        require(Operation::plan(problem)).run({x_device.data(), w_device.data(), planned.data()})));
    EXPECT_EQ(planned.download(), expected);

    auto invalid = problem;
    invalid.output_padding = {3};
    EXPECT_TRUE(fails_with(Operation::run(invalid, {}), StatusCode::invalid_argument,
                           "output_padding[0] is 3, but must be at most 2"));
    invalid = problem;
    invalid.in_channels = 7;
    EXPECT_TRUE(fails_with(Operation::run(invalid, {}), StatusCode::invalid_argument,
                           "does not divide in_channels (7)"));
}

template <Tiling tiling>
Case forward_with(const ConvProblem<2>& problem) {
    return make_case<ConvForward<f16, Nhwc, tiling>, f16>("forward", problem, [=] {
        return reference::convolution(problem, ConvDirection::forward, Nhwc::order);
    });
}

TEST(UsersTiling, RunsOrNamesTheRuleThatTheProblemBreaks) {
    ConvProblem<2> problem{.batch = 3,
                           .in_channels = 40,
                           .out_channels = 200,
                           .input = {10, 11},
                           .filter = {3, 2},
                           .pad_before = {1, 1}};
    constexpr Tiling tall{.m = 256, .n = 128, .k = 32};
    EXPECT_THAT(require(forward_with<tall>(problem).plan({})).instance,
                testing::HasSubstr("_256x128x32_"));
    EXPECT_TRUE(passes(forward_with<tall>(problem)));
    EXPECT_TRUE(passes(forward_with<Tiling{.m = 256, .n = 96}>(problem)));
    EXPECT_TRUE(passes(forward_with<Tiling{.m = 64, .n = 192, .k = 64}>(problem)));

    problem.in_channels = 3;
    Trial trial(forward_with<tall>(problem));
    EXPECT_TRUE(fails_with(trial.tested.run(trial.pointers(), {}, nullptr), StatusCode::unsupported,
                           "moves 8 elements of input at a time, but its innermost length is 3"));
}

}  // namespace
}  // namespace wavetile::test
