// The backward references against finite differences of the forward ones, in double.
#include <algorithm>
#include <numeric>

#include "layers/doubles.hpp"

namespace wavetile::test {
namespace {

using reference::Definition;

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

}  // namespace
}  // namespace wavetile::test
