// What verification lets through and what it catches.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "wavetile/reference.hpp"

namespace wavetile::reference {
namespace {

using testing::IsSubstring;

constexpr GemmOrders along_k{MatrixOrder::row_major, MatrixOrder::column_major,
                             MatrixOrder::row_major};

/// Checks one output element against the dot product of `a` and `b`.
template <Number Input, Number Output>
bool accepts(const std::vector<float>& a, const std::vector<float>& b, Output result,
             const VerifyOptions& options = {}) {
    const auto k = static_cast<Long>(a.size());
    std::vector<StorageOf<Input>> first(k);
    std::vector<StorageOf<Input>> second(k);
    fill(first.data(), k, [&](Long i) { return a[i]; });
    fill(second.data(), k, [&](Long i) { return b[i]; });
    return verify(gemm({.m = 1, .n = 1, .k = k}, along_k),
                  inputs<Input>(first.data(), second.data()), &result, options)
        .passed();
}

/// A product of random f16 matrices, with the data of the drivers' init method 5.
struct RandomProduct {
    explicit RandomProduct(const GemmProblem& sizes)
        : problem(sizes), a(sizes.m * sizes.k), b(sizes.n * sizes.k), d(sizes.m * sizes.n) {
        fill(a.data(), std::ssize(a), UniformReal{.low = 0, .high = 1, .seed = 1});
        fill(b.data(), std::ssize(b), UniformReal{.low = -0.5, .high = 0.5, .seed = 2});
        compute(gemm(problem, along_k), inputs<f16>(a.data(), b.data()), d.data());
    }

    /// Recomputes `d` in `float`, as a kernel would, with `add(sum, row_of_a, column_of_b, k)`.
    template <class Add>
    void sum_with(Add add) {
        for (Long i = 0; i < std::ssize(d); ++i) {
            float sum = 0;
            for (Long k = 0; k < problem.k; ++k) {
                sum = add(sum, &a[i / problem.n * problem.k], &b[i % problem.n * problem.k], k);
            }
            d[i] = f16(sum);
        }
    }

    Verdict verdict(const VerifyOptions& options = {}) const {
        return verify(gemm(problem, along_k), inputs<f16>(a.data(), b.data()), d.data(), options);
    }

    GemmProblem problem;
    std::vector<f16> a;
    std::vector<f16> b;
    std::vector<f16> d;
};

constexpr GemmProblem long_reduction{.m = 24, .n = 24, .k = 2304};

float add_truncating(float sum, const f16* a, const f16* b, Long k) {
    const double exact = double{sum} + double{a[k]} * double{b[k]};
    const auto nearest = static_cast<float>(exact);
    return std::abs(nearest) > std::abs(exact) ? std::nextafter(nearest, 0.0F) : nearest;
}

TEST(ReferenceTolerance, PassesSumsThatTruncateAtEveryStep) {
    for (const GemmProblem& problem : {long_reduction, {.m = 4, .n = 4, .k = 200'000}}) {
        RandomProduct product(problem);
        product.sum_with(add_truncating);
        EXPECT_TRUE(product.verdict().passed()) << product.verdict().message();
    }
}

TEST(ReferenceTolerance, CatchesOneDroppedTermInMostElements) {
    RandomProduct product(long_reduction);
    product.sum_with([](float sum, const f16* a, const f16* b, Long k) {
        return k == 1000 ? sum : sum + a[k] * b[k];
    });
    EXPECT_GT(product.verdict().failures, std::ssize(product.d) * 3 / 4);
}

TEST(ReferenceTolerance, CatchesOneMisplacedTermInMostElements) {
    RandomProduct product(long_reduction);
    product.sum_with([](float sum, const f16* a, const f16* b, Long k) {
        return sum + a[k] * b[k == 1000 ? k + 1 : k];
    });
    EXPECT_GT(product.verdict().failures, std::ssize(product.d) * 3 / 4);
}

TEST(ReferenceTolerance, CatchesSumsKeptInHalfPrecision) {
    RandomProduct product(long_reduction);
    product.sum_with([](float sum, const f16* a, const f16* b, Long k) -> float {
        return k % 32 == 0 ? f16(sum + a[k] * b[k]) : sum + a[k] * b[k];
    });
    EXPECT_FALSE(product.verdict().passed());
}

TEST(ReferenceTolerance, WholeNumbersMustBeExact) {
    const std::vector<float> ones(10'000, 1);
    EXPECT_TRUE(accepts<f16>(ones, ones, 10'000.0F));
    EXPECT_FALSE(accepts<f16>(ones, ones, std::nextafter(10'000.0F, 0.0F)));
    EXPECT_TRUE(accepts<i8>({127, 127}, {127, 2}, 16'383));
    EXPECT_FALSE(accepts<i8>({127, 127}, {127, 2}, 16'384));
}

TEST(ReferenceTolerance, IntegerSumsWrapAround) {
    const std::vector<float> lowest(1 << 17, -128);
    EXPECT_TRUE(accepts<i8>(lowest, lowest, std::numeric_limits<i32>::min()));
}

TEST(ReferenceTolerance, FollowsTheOutputTypeOutOfItsRange) {
    EXPECT_TRUE(accepts<f16>({300}, {300}, f16(HUGE_VALF)));
    EXPECT_FALSE(accepts<f16>({300}, {300}, f16(65504)));
    EXPECT_FALSE(accepts<f16>({200}, {300}, f16(HUGE_VALF)));
    EXPECT_TRUE(accepts<f16>({300}, {300}, e4m3(448)));
    EXPECT_TRUE(accepts<i8>({100}, {-100}, i8{-128}));
}

TEST(ReferenceTolerance, OnlyTf32MayTruncateItsInputs) {
    const float just_over_one = 1 + 0x1.FCp-11F;
    EXPECT_TRUE(accepts<tf32>({just_over_one}, {just_over_one}, 1.0F));
    EXPECT_FALSE(accepts<tf32>({just_over_one}, {just_over_one}, 0.999F));
    EXPECT_FALSE(accepts<f32>({just_over_one}, {just_over_one}, 1.0F));
}

TEST(ReferenceTolerance, AllowsForAChipOnlyWhenAsked) {
    const VerifyOptions gfx90a{.arithmetic = arithmetic_of(Target::gfx90a)};
    EXPECT_FALSE(accepts<f16>({0x1p-15F, 1}, {1024, 1}, 1.0F));
    EXPECT_TRUE(accepts<f16>({0x1p-15F, 1}, {1024, 1}, 1.0F, gfx90a));
    EXPECT_FALSE(accepts<f16>({0x1p-14F, 1}, {1024, 1}, 1.0F, gfx90a));

    const VerifyOptions hopper{.arithmetic = arithmetic_of(Target::sm_90a)};
    EXPECT_FALSE(accepts<e4m3>({256, 1}, {128, 1}, 32768.0F));
    EXPECT_TRUE(accepts<e4m3>({256, 1}, {128, 1}, 32768.0F, hopper));
    EXPECT_FALSE(accepts<f16>({256, 1}, {128, 1}, 32768.0F, hopper));
}

TEST(ReferenceVerify, ANanIsRightOnlyWhereTheInputsMakeOne) {
    EXPECT_FALSE(accepts<f32>({1}, {1}, NAN));
    EXPECT_TRUE(accepts<f32>({NAN}, {1}, NAN));
    EXPECT_FALSE(accepts<f32>({NAN}, {1}, 1.0F));
    EXPECT_TRUE(accepts<f32>({HUGE_VALF}, {1}, HUGE_VALF));
}

TEST(ReferenceVerify, AppliesAnEpilogueAndItsGain) {
    const auto scaled = [](double gain) {
        return VerifyOptions{.epilogue = [gain](double sum, const Coordinates& /*at*/) {
            return Expected{.value = 1000 * sum + 1, .gain = gain};
        }};
    };
    // The products cancel, so that the sum's error is all that there is.
    EXPECT_TRUE(accepts<f32>({0.5, 0.5}, {1, -1}, 1.0001F, scaled(1000)));
    EXPECT_FALSE(accepts<f32>({0.5, 0.5}, {1, -1}, 1.0001F, scaled(1)));
    EXPECT_FALSE(accepts<f32>({0.5, 0.5}, {1, -1}, 0.0F, scaled(1000)));
}

TEST(ReferenceVerify, ReportsWhereAndByHowMuch) {
    const std::vector<f32> a{1, 2};
    const std::vector<f32> b{3, 4};
    const std::vector<f32> d{3, 5, NAN, 9, 8};
    const Verdict verdict = verify(gemm({.m = 2, .n = 2, .k = 1, .ldd = 3}, along_k),
                                   inputs<f32>(a.data(), b.data()), d.data());
    EXPECT_EQ(verdict.total_difference, 1 + 3);
    EXPECT_EQ(verdict.largest_difference.expected, 6);
    EXPECT_EQ(verdict.largest_difference.actual, 9);
    EXPECT_FALSE(verdict.has_zero_input);
    EXPECT_EQ(verdict.message(),
              "FAILED, 2 wrong in 4 outputs; the first, at (0, 0, 1), is 5 but should be 4 "
              "(from 4 to 4)");
}

TEST(ReferenceVerify, ReportsAnOutputWithNoAxes) {
    const Comparison wrong{.expected = 1, .lowest = 1, .highest = 1, .actual = 2};
    EXPECT_EQ((Verdict{.size = 1, .checked = 1, .failures = 1, .first_failure = wrong}.message()),
              "FAILED, 1 wrong in 1 outputs; the first, at (), is 2 but should be 1 (from 1 to 1)");
}

TEST(ReferenceVerify, NoticesAnInputOfZeros) {
    RandomProduct product({.m = 3, .n = 3, .k = 3});
    std::ranges::fill(product.b, f16(0));
    EXPECT_TRUE(product.verdict().has_zero_input);
}

TEST(ReferenceVerify, AnEmptyOutputPasses) {
    EXPECT_EQ(RandomProduct({.m = 0, .n = 3, .k = 3}).verdict().message(), "passed, all 0 outputs");
}

class ReferenceSample : public testing::Test {
protected:
    static constexpr Long side = 200;
    Verdict verdict() const { return product_.verdict({.work_limit = 3'000'000}); }
    f16& at(Long row, Long column) { return product_.d[row * side + column]; }

private:
    RandomProduct product_{{.m = side, .n = side, .k = 4}};
};

TEST_F(ReferenceSample, SaysSo) {
    EXPECT_TRUE(verdict().is_sampled());
    EXPECT_LT(verdict().checked, side * side / 4);
    EXPECT_PRED_FORMAT2(IsSubstring, "passed, a sample of", verdict().message());
}

TEST_F(ReferenceSample, HoldsEveryEdge) {
    for (Long i = 0; i < side; ++i) {
        at(0, i) = at(side - 1, i) = at(i, 0) = at(i, side - 1) = f16(9);
    }
    EXPECT_EQ(verdict().failures, 4 * (side - 1));
}

TEST_F(ReferenceSample, ReachesTheInterior) {
    for (Long i = 0; i < 256; ++i) at(90 + i / 16, 50 + i % 16) = f16(9);
    EXPECT_FALSE(verdict().passed());
}

TEST_F(ReferenceSample, NeverMissesANan) {
    for (Long column = 100; column < 110; ++column) {
        const f16 right = std::exchange(at(77, column), f16(NAN));
        EXPECT_FALSE(verdict().passed());
        EXPECT_EQ(verdict().nan_count, 1);
        at(77, column) = right;
    }
}

}  // namespace
}  // namespace wavetile::reference
