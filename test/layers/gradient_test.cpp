// The backward references against finite differences of the forward ones, in double.
#include <algorithm>
#include <numeric>

#include "layers/tensor.hpp"
#include "wavetile/layer_references.hpp"

namespace wavetile::test {
namespace {

using reference::Definition;

struct Doubles {
    Doubles(const TensorShape& shape, const Values& value_at) : values(shape.span()) {
        for (Long i = 0; i < shape.span(); ++i) values[i] = value_at(i);
    }
    explicit Doubles(const Definition& definition) : values(definition.shape.span()) {
        reference::compute(definition, values.data());
    }
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the elements.
    operator reference::Elements() const { return reference::elements(values.data()); }

    std::vector<double> values;
};

/// The loss is the sum of `dy` times the output. Every tensor is packed.
void expect_gradient(const Definition& gradient, Doubles& input, const Doubles& dy,
                     const std::function<Definition()>& forward) {
    const Doubles expected(gradient);
    ASSERT_EQ(expected.values.size(), input.values.size());
    const auto loss_with = [&](std::size_t i, double value) {
        const double original = std::exchange(input.values[i], value);
        const Doubles y(forward());
        input.values[i] = original;
        return std::inner_product(y.values.begin(), y.values.end(), dy.values.begin(), 0.0);
    };
    constexpr double step = 1e-6;
    for (std::size_t i = 0; i < input.values.size(); ++i) {
        const double x = input.values[i];
        const double slope = (loss_with(i, x + step) - loss_with(i, x - step)) / (2 * step);
        ASSERT_NEAR(expected.values[i], slope, 1e-7 * (1 + std::abs(slope))) << "at offset " << i;
    }
}

TEST(Gradients, Activations) {
    using enum reference::Activation::Kind;
    const TensorShape shape = TensorShape::packed({40});
    for (const auto kind : {relu, clamp, leaky_relu, elu, sigmoid, tanh, softplus, gelu, silu}) {
        SCOPED_TRACE(static_cast<int>(kind));
        const reference::Activation activation{.kind = kind, .factor = 0.3, .low = -1, .high = 2};
        Doubles x(shape, between(-4, 4));
        const Doubles dy(shape, between(-1, 1));
        expect_gradient(reference::activation_backward(activation, shape, x, dy), x, dy,
                        [&] { return reference::activation_forward(activation, shape, x); });
    }
}

TEST(Gradients, Dropout) {
    const DropoutProblem problem{TensorShape::packed({5, 8}), 0.4, 9};
    Doubles x(problem.shape, between(-1, 1));
    const Doubles dy(problem.shape, between(-1, 1));
    expect_gradient(reference::dropout(problem, dy), x, dy,
                    [&] { return reference::dropout(problem, x); });
}

TEST(Gradients, Softmax) {
    for (const bool is_logarithmic : {false, true}) {
        for (const AxisSet axes : {AxisSet{1}, AxisSet{0, 2}}) {
            const SoftmaxProblem problem{TensorShape::packed({2, 5, 3}), axes, is_logarithmic};
            Doubles x(problem.shape, between(-2, 2));
            const auto forward = [&] { return reference::softmax_forward(problem, x); };
            const Doubles y(forward()), dy(problem.shape, between(-1, 1));
            expect_gradient(reference::softmax_backward(problem, y, dy), x, dy, forward);
        }
    }
}

template <class Problem>
void expect_norm_gradients(const Problem& problem, const TensorShape& parameters, bool is_frozen) {
    const reference::Normalisation norm(problem);
    Doubles x(problem.shape, between(-1, 3));
    Doubles scale(parameters, between(0.5, 2)), bias(parameters, between(-1, 1));
    const Doubles dy(problem.shape, between(-1, 1));
    const auto first = norm.forward(x, scale, bias);
    const Doubles mean(first.mean), inverse(first.inverse_deviation),
        variance(first.unbiased_variance);
    using Statistics = reference::Normalisation::Statistics;
    const Statistics statistics =
        is_frozen ? Statistics{mean, variance} : Statistics{mean, {}, inverse};
    const auto forward = [&] {
        return is_frozen ? norm.inference(x, scale, bias, statistics)
                         : norm.forward(x, scale, bias).y;
    };
    const auto backward = norm.backward(x, dy, scale, statistics, is_frozen);
    expect_gradient(backward.dx, x, dy, forward);
    expect_gradient(backward.dscale, scale, dy, forward);
    expect_gradient(backward.dbias, bias, dy, forward);
}

TEST(Gradients, BatchNorm) {
    for (const auto mode : {BatchNormMode::spatial, BatchNormMode::per_activation}) {
        const BatchNormProblem problem{TensorShape::images({4, 3, 2, 2}, Nhwc::order), mode, 0.01F};
        for (const bool is_frozen : {false, true}) {
            expect_norm_gradients(problem, problem.statistics(), is_frozen);
        }
    }
}

TEST(Gradients, LayerAndRmsNorm) {
    for (const NormKind kind : {NormKind::layer, NormKind::rms}) {
        for (const AxisSet axes : {AxisSet{1}, AxisSet{1, 2}}) {
            const LayerNormProblem problem{TensorShape::packed({3, 4, 2}), axes, kind, 0.01F};
            expect_norm_gradients(problem, problem.parameters(), /*is_frozen=*/false);
        }
    }
}

TEST(Gradients, Pooling) {
    for (const auto mode : {PoolMode::max, PoolMode::average, PoolMode::average_with_padding}) {
        // Windows overlap on one axis, and leave gaps on the other.
        const PoolProblem<2> problem{1,      2,      Nhwc::order, mode,  {6, 7},
                                     {3, 2}, {2, 3}, {1, 0},      {2, 1}};
        Doubles x(problem.input_shape(), between(-1, 1));
        const Doubles dy(problem.output_shape(), between(-1, 1));
        expect_gradient(reference::pool_backward(problem, x, dy), x, dy,
                        [&] { return reference::pool_forward(problem, x); });
    }
}

TEST(Gradients, LocalResponseNormalisation) {
    for (const auto region : {LrnRegion::across_channels, LrnRegion::within_channel}) {
        for (const Long size : {3, 4}) {
            const LrnProblem problem{1, 5, Nchw::order, {3, 4}, region, size, 2, 0.75F, 1};
            Doubles x(problem.shape(), between(-2, 2));
            const Doubles dy(problem.shape(), between(-1, 1));
            expect_gradient(reference::lrn_backward(problem, x, dy), x, dy,
                            [&] { return reference::lrn_forward(problem, x); });
        }
    }
}

// Finite differences cannot show that a forward definition is the usual one. These numbers can.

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
