// The forward references against known values, which finite differences cannot confirm.
#include <algorithm>
#include <numeric>

#include "layers/doubles.hpp"

namespace wavetile::test {
namespace {

using reference::Definition;

Doubles listed(const std::vector<double>& values) {
    return {TensorShape::packed({std::ssize(values)}), [&](Long i) { return values[i]; }};
}

void expect_values(const Definition& definition, const std::vector<double>& values) {
    EXPECT_THAT(Doubles(definition).values, testing::Pointwise(testing::DoubleNear(1e-12), values));
}

TEST(Definitions, ASampleHasItsSpacingTheLastElementAndEveryNan) {
    const reference::Definition ones{TensorShape::packed({5, 5}), [](const reference::Position&) {
                                         return reference::Estimate{1};
                                     }};
    for (int wrong = 0; wrong < 25; ++wrong) {
        std::vector<float> output(25, 1);
        const auto passes = [&] {
            return static_cast<bool>(
                reference::verify(ones, reference::elements(output.data()), 7));
        };
        output[wrong] = 2;
        EXPECT_EQ(passes(), wrong % 7 != 0 && wrong != 24) << wrong;
        output[wrong] = NAN;
        EXPECT_FALSE(passes()) << wrong;
    }
    const std::vector<float> right(25, 1);
    EXPECT_THAT(reference::verify(ones, reference::elements(right.data()), 7).message(),
                testing::HasSubstr("a sample of 5 of the 25 outputs (evenly spaced"));
}

TEST(Definitions, GiveWhatCanBeWorkedOutOnPaper) {
    const Doubles x = listed({1, 2, 3, 6});
    const TensorShape row = TensorShape::packed({4});
    expect_values(
        reference::softmax_forward({TensorShape::packed({2}), {0}}, listed({0, std::log(3.0)})),
        {0.25, 0.75});
    expect_values(reference::reduce({row, row.reduced({0}), Reduction::norm2}, x),
                  {std::sqrt(50.0)});

    const auto layer = reference::Normalisation(LayerNormProblem{row, {0}, NormKind::layer, 0.5F})
                           .forward(x, {}, {});
    expect_values(layer.y, {-1, -0.5, 0, 1.5});
    expect_values(layer.unbiased_variance, {14.0 / 3});
    const reference::Normalisation rms(LayerNormProblem{row, {0}, NormKind::rms, 3.5F});
    expect_values(rms.forward(x, {}, {}).y, {0.25, 0.5, 0.75, 1.5});

    PoolProblem<1> pooling{1, 1, Nchw::order, PoolMode::max, {4}, {3}, {2}, {1}, {2}};
    expect_values(reference::pool_forward(pooling, x), {2, 6, 6});
    expect_values(reference::pool_winners(pooling, x), {2, 2, 0});
    pooling.mode = PoolMode::average;
    expect_values(reference::pool_forward(pooling, x), {1.5, 11.0 / 3, 6});
    pooling.mode = PoolMode::average_with_padding;
    expect_values(reference::pool_forward(pooling, x), {1, 11.0 / 3, 2});

    const LrnProblem lrn{1, 4, Nchw::order, {1, 1}, LrnRegion::across_channels, 2, 2, 1, 1};
    expect_values(reference::lrn_forward(lrn, x), {1.0 / 6, 2.0 / 14, 3.0 / 46, 6.0 / 37});
}

TEST(Definitions, RejectAVarianceTakenFromTheMeanSquare) {
    const LayerNormProblem problem{TensorShape::packed({512}), {0}};
    std::vector<float> x(512);
    reference::fill(x.data(), 512, between(999, 1001));
    double sum = 0;
    double squares = 0;
    for (const double value : x) {
        sum += value;
        squares += value * value;
    }
    const auto definition = reference::Normalisation(problem)
                                .forward(reference::elements(x.data()), {}, {})
                                .inverse_deviation;
    const auto passes = [&](double mean_square) {
        const auto inverse = static_cast<float>(1 / std::sqrt(mean_square - sum * sum / 512 / 512));
        return reference::verify(definition, reference::elements(&inverse)).passed();
    };
    EXPECT_TRUE(passes(squares / 512));
    // One rounding of the mean square, as a `float`.
    EXPECT_FALSE(passes(squares / 512 * (1 + 0x1p-24)));
}

TEST(Definitions, DropoutMasksAreFairAndUnrelated) {
    constexpr Long count = 1 << 16;
    const TensorShape shape = TensorShape::packed({count});
    const Doubles ones(shape, [](Long) { return 1; });
    const auto mask = [&](double probability, UnsignedLong seed, UnsignedLong step) {
        return Doubles(reference::dropout({shape, probability, seed, step}, ones)).values;
    };
    const double allowed = 4.5 * 0.5 / std::sqrt(count);
    for (const double probability : {0.1, 0.5, 0.9}) {
        const auto dropped = static_cast<double>(std::ranges::count(mask(probability, 0, 0), 0));
        EXPECT_NEAR(dropped / count, probability, allowed);
    }
    const std::vector<double> first = mask(0.5, 0, 0);
    const auto agreement = [&](const std::vector<double>& second, Long distance) {
        double agreeing = 0;
        for (Long i = 0; i < count; ++i) agreeing += first[i] == second[(i + distance) % count];
        return agreeing / count;
    };
    EXPECT_NEAR(agreement(mask(0.5, 1, 0), 0), 0.5, allowed);
    EXPECT_NEAR(agreement(mask(0.5, 0, 1), 0), 0.5, allowed);
    for (Long distance = 1; distance < count / 2; distance *= 2) {
        EXPECT_NEAR(agreement(first, distance), 0.5, allowed) << distance;
        EXPECT_NEAR(agreement(first, distance + 1), 0.5, allowed) << distance + 1;
    }
}

}  // namespace
}  // namespace wavetile::test
