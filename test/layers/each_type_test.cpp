// Each layer against its reference, in the element type that `LAYER_TYPE` names.
#include <limits>

#include "layers/cases.hpp"
#include "layers/tensor.hpp"
#include "wavetile/layer_references.hpp"
#include "wavetile/layers.hpp"

namespace wavetile::test {
namespace {

using T = LAYER_TYPE;
constexpr const reference::ElementType& type = reference::element_type<T>;
constexpr const reference::ElementType& floats = reference::element_type<f32>;
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Operation, class Problem>
testing::AssertionResult runs(const Problem& problem, const typename Operation::Tensors& tensors,
                              bool has_workspace = true) {
    const DeviceBuffer workspace =
        has_workspace ? workspace_of(Operation::workspace_bytes(problem)) : DeviceBuffer();
    const Status status = Operation::run(problem, tensors, workspace);
    return is_ok(status ? synchronize(nullptr) : status);
}

Values cycling(const std::vector<double>& values) {
    return [values](Long offset) { return values[offset % std::ssize(values)]; };
}

/// Exact in every type, so that there are ties.
Values small_integers() { return reference::UniformInteger{.low = -3, .high = 3}; }

template <class Function>
void expect_activation(const Function& function, const reference::Activation& definition) {
    SCOPED_TRACE(static_cast<int>(definition.kind));
    // The length leaves a tail after the last whole run.
    const TensorShape shape = TensorShape::packed({3, 1001});
    for (const Values& values :
         {between(-6, 6), between(-0.01, 0.01),
          cycling({0, 2, -20, 20, -100, 100, -1e4, 1e4, infinity, -infinity, NAN})}) {
        const Tensor x(type, shape, values), dy(type, shape, between(-1, 1));
        Tensor y(type, shape), dx(type, shape);
        ASSERT_TRUE(is_ok(ActivationForward<T, Function>::run(shape, {x, y}, function)));
        EXPECT_TRUE(y.matches(reference::activation_forward(definition, shape, x.elements())));
        ASSERT_TRUE(is_ok(ActivationBackward<T, Function>::run(shape, {x, dy, dx}, function)));
        EXPECT_TRUE(dx.matches(
            reference::activation_backward(definition, shape, x.elements(), dy.elements())));
    }
}

TEST(Layers, Activations) {
    using enum reference::Activation::Kind;
    expect_activation(Tanh{}, {.kind = tanh});
    // The functions work in `float` whatever the type, and rounding to a narrow one hides errors.
    if constexpr (OneOf<T, f32>) {
        expect_activation(Relu{}, {.kind = relu});
        expect_activation(Clamp<>{-1, 2}, {.kind = clamp, .low = -1, .high = 2});
        expect_activation(LeakyRelu{0.125F}, {.kind = leaky_relu, .factor = 0.125});
        expect_activation(Elu{1.5F}, {.kind = elu, .factor = 1.5});
        expect_activation(Sigmoid{}, {.kind = sigmoid});
        expect_activation(Softplus{}, {.kind = softplus});
        expect_activation(Gelu{}, {.kind = gelu});
        expect_activation(Silu{}, {.kind = silu});
    }
}

TEST(Layers, CopiesBetweenAnyLayouts) {
    std::vector<CopyProblem> problems{
        {TensorShape::packed({70, 130}).permuted({1, 0}), TensorShape::packed({130, 70})},
        {TensorShape::images({3, 40, 9, 9}, Nchw::order),
         TensorShape::images({3, 40, 9, 9}, Nhwc::order)},
        {TensorShape::packed({16}), TensorShape::packed({5, 16})},
        {TensorShape::packed({0, 9, 9}).permuted({0, 2, 1}), TensorShape::packed({0, 9, 9})}};
    Random random(3);
    for (int i = 0; i < 40; ++i) {
        const TensorShape shape = random_shape(random);
        problems.push_back({shape, random_layout(random, shape)});
    }
    for (const CopyProblem& problem : problems) {
        SCOPED_TRACE(text_of(problem.input) + " to " + text_of(problem.output));
        const Tensor x(floats, problem.input, between(-4, 4));
        Tensor y(type, problem.output);
        ASSERT_TRUE(is_ok(Copy<f32, T>::run(problem, {x, y})));
        EXPECT_TRUE(y.matches(reference::copy(problem, x.elements())));
    }
}

TEST(Layers, Dropout) {
    for (const ChannelOrder order : {Nchw::order, Nhwc::order}) {
        for (const double probability : {0.0, 0.3, 1.0}) {
            const DropoutProblem problem{TensorShape::images({3, 16, 5, 7}, order), probability, 7,
                                         2};
            for (const int shift : {0, 1}) {
                const Tensor x(type, problem.shape, between(1, 2), shift);
                Tensor y(type, problem.shape);
                ASSERT_TRUE(is_ok(Dropout<T>::run(problem, {x, y})));
                EXPECT_TRUE(y.matches(reference::dropout(problem, x.elements())));
            }
        }
    }
}

void expect_reduction(const GroupCase& given, Reduction reduction, const Values& values) {
    SCOPED_TRACE(given.name + ", reduction " + std::to_string(static_cast<int>(reduction)));
    const ReduceProblem problem{given.shape, given.shape.reduced(given.axes), reduction};
    const Tensor x(type, problem.input, values, given.shift);
    Tensor y(floats, problem.output);
    if (given.name.ends_with("that blocks share")) {
        EXPECT_GT(require(Reduce<T, f32>::workspace_bytes(problem)), 0);
    }
    ASSERT_TRUE((runs<Reduce<T, f32>>(problem, {x, y}, given.has_workspace)));
    EXPECT_TRUE(y.matches(reference::reduce(problem, x.elements())));
}

TEST(Layers, ReducesAnyAxes) {
    for (const GroupCase& given : group_cases()) {
        expect_reduction(given, Reduction::mean, between(-1, 2));
        expect_reduction(given, Reduction::max, between(-9, -1));
    }
}

TEST(Layers, EveryReduction) {
    using enum Reduction;
    for (const Reduction reduction :
         {sum, mean, product, product_of_nonzeros, min, max, absolute_max, norm1, norm2}) {
        for (const int axis : {0, 1}) {
            const GroupCase given{"a matrix", TensorShape::packed({24, 40}), {axis}};
            expect_reduction(given, reduction, between(-2, 1.5));
            expect_reduction(given, reduction, small_integers());
            expect_reduction(given, reduction, [](Long offset) { return offset == 85 ? NAN : 1; });
        }
        expect_reduction({"nothing", TensorShape::packed({2, 0}), {1}}, reduction, between(0, 1));
    }
}

void expect_softmax(const GroupCase& given, bool is_logarithmic, const Values& values) {
    SCOPED_TRACE(given.name + (is_logarithmic ? ", logarithmic" : ""));
    const SoftmaxProblem problem{given.shape, given.axes, is_logarithmic, given.output_strides};
    const Tensor x(type, problem.shape, values, given.shift);
    const Tensor dy(type, problem.output(), between(-1, 1), given.shift);
    Tensor y(type, problem.output()), dx(type, problem.shape);
    ASSERT_TRUE(runs<SoftmaxForward<T>>(problem, {x, y}, given.has_workspace));
    EXPECT_TRUE(y.matches(reference::softmax_forward(problem, x.elements())));
    ASSERT_TRUE(runs<SoftmaxBackward<T>>(problem, {y, dy, dx}, given.has_workspace));
    EXPECT_TRUE(dx.matches(reference::softmax_backward(problem, y.elements(), dy.elements())));
}

TEST(Layers, Softmax) {
    bool is_logarithmic = false;
    for (const GroupCase& given : group_cases()) {
        expect_softmax(given, is_logarithmic = !is_logarithmic, between(-5, 5));
    }
}

TEST(Layers, SoftmaxOfLargeAndMaskedElements) {
    for (const bool is_logarithmic : {false, true}) {
        for (const int axis : {0, 1}) {
            const GroupCase given{"a matrix", TensorShape::packed({40, 64}), {axis}};
            expect_softmax(given, is_logarithmic, between(1000, 1020));
            expect_softmax(given, is_logarithmic, between(-3e4, 3e4));
            // Whole runs are masked, and some whole rows.
            expect_softmax(given, is_logarithmic, [](Long offset) {
                return offset % 64 < 48 || offset < 64 ? -infinity
                                                       : static_cast<double>(offset % 5);
            });
            expect_softmax(given, is_logarithmic,
                           [](Long offset) { return offset == 70 ? NAN : 1; });
        }
    }
}

void expect_layer_norm(const GroupCase& given, NormKind kind, const Values& values) {
    SCOPED_TRACE(given.name + (kind == NormKind::rms ? ", RMS" : ""));
    const LayerNormProblem problem{given.shape, given.axes, kind, 1e-5F, given.output_strides};
    const Tensor x(type, problem.shape, values, given.shift);
    const Tensor dy(type, problem.output(), between(-1, 1));
    const Tensor scale(type, problem.parameters(), between(0.5, 2));
    const Tensor bias(type, problem.parameters(), between(-1, 1));
    Tensor y(type, problem.output()), dx(type, problem.shape);
    Tensor mean(floats, problem.statistics()), inverse(floats, problem.statistics());
    Tensor dscale(type, problem.parameters()), dbias(type, problem.parameters());
    const reference::Normalisation definition(problem);

    ASSERT_TRUE(runs<LayerNormForward<T>>(problem, {x, scale, bias, y, mean, inverse},
                                          given.has_workspace));
    const auto forward = definition.forward(x.elements(), scale.elements(), bias.elements());
    EXPECT_TRUE(y.matches(forward.y));
    EXPECT_TRUE(mean.matches(forward.mean));
    EXPECT_TRUE(inverse.matches(forward.inverse_deviation));

    ASSERT_TRUE(runs<LayerNormBackward<T>>(
        problem, {x, dy, scale, mean, inverse, dx, dscale, dbias}, given.has_workspace));
    const auto backward = definition.backward(x.elements(), dy.elements(), scale.elements(),
                                              {mean.elements(), {}, inverse.elements()});
    EXPECT_TRUE(dx.matches(backward.dx));
    EXPECT_TRUE(dscale.matches(backward.dscale));
    EXPECT_TRUE(dbias.matches(backward.dbias));
}

TEST(Layers, LayerNorm) {
    for (const GroupCase& given : group_cases()) {
        expect_layer_norm(given, NormKind::layer, between(-1, 3));
    }
}

TEST(Layers, RmsNorm) {
    for (const GroupCase& given : group_cases()) {
        if (given.shape.size() < 20000) expect_layer_norm(given, NormKind::rms, between(-1, 3));
    }
}

TEST(Layers, LayerNormWithoutItsOptionalTensors) {
    const LayerNormProblem problem{TensorShape::packed({6, 32}), {1}, NormKind::rms};
    const Tensor x(type, problem.shape, between(-1, 1)), dy(type, problem.shape, between(-1, 1));
    Tensor y(type, problem.shape), dx(type, problem.shape), inverse(floats, problem.statistics());
    const reference::Normalisation definition(problem);
    ASSERT_TRUE(runs<LayerNormForward<T>>(problem, {x, nullptr, nullptr, y, nullptr, inverse}));
    EXPECT_TRUE(y.matches(definition.forward(x.elements(), {}, {}).y));
    inverse.fetch();
    ASSERT_TRUE(runs<LayerNormBackward<T>>(problem, {x, dy, nullptr, nullptr, inverse, dx}));
    EXPECT_TRUE(dx.matches(
        definition.backward(x.elements(), dy.elements(), {}, {{}, {}, inverse.elements()}).dx));
}

TEST(Layers, StatisticsStayAccurateFarFromZero) {
    // Eight steps of the type, about a power of two.
    constexpr double step = 1.0 / (Long{1} << min(number_facts<T>.mantissa_bits, 16));
    const auto values = [](Long offset) {
        return 1024 * (1 + step * static_cast<double>(offset % 8));
    };
    const double variance = 1024 * step * 1024 * step * (64 - 1) / 12;
    for (const Long length : {512, 160000}) {
        const LayerNormProblem problem{TensorShape::packed({length}), {0}, NormKind::layer, 0};
        const Tensor x(type, problem.shape, values);
        Tensor y(type, problem.shape), inverse(floats, problem.statistics());
        ASSERT_TRUE(runs<LayerNormForward<T>>(problem, {x, nullptr, nullptr, y, nullptr, inverse}));
        inverse.fetch();
        EXPECT_NEAR(inverse[0] * std::sqrt(variance), 1, 1e-4);
    }
    for (const int axis : {0, 1}) {
        const GroupCase given{"far from zero", TensorShape::packed({200, 264}), {axis}};
        expect_layer_norm(given, NormKind::layer, between(1000, 1000 * (1 + 16 * step)));
    }
}

TEST(Layers, AConstantIsNormalisedToExactlyZero) {
    const BatchNormProblem problem{TensorShape::packed({7, 3, 5, 9})};
    const Tensor x(type, problem.shape, cycling({1234.567}));
    Tensor y(type, problem.shape);
    ASSERT_TRUE(runs<BatchNormForward<T>>(problem, {x, nullptr, nullptr, y}));
    EXPECT_TRUE(y.matches({problem.shape, [](const auto&) { return reference::Estimate{0}; }}));
}

TEST(Layers, RowsMayLieMoreThan32BitsApart) {
    // Only the rows themselves are touched, so the emulator needs little memory for this.
    constexpr Long apart = (Long{1} << 32) / sizeof(T) + 64;
    const TensorShape near = TensorShape::packed({2, 64});
    const TensorShape far{.rank = 2, .lengths = near.lengths, .strides = {apart, 1}};
    const auto memory = DeviceBuffer::allocate(far.span() * sizeof(T));
    if (!memory) GTEST_SKIP() << memory.status();
    T* const rows = memory->data<T>();
    const Tensor x(floats, near, small_integers());
    Tensor y(type, near);
    ASSERT_TRUE(is_ok(Copy<f32, T>::run({near, far}, {x, rows})));
    ASSERT_TRUE(runs<SoftmaxForward<T>>(SoftmaxProblem{far, {1}, false, near.strides}, {rows, y}));
    EXPECT_TRUE(y.matches(reference::softmax_forward({near, {1}}, x.elements())));
}

struct BatchNormInputs {
    explicit BatchNormInputs(const BatchNormProblem& problem)
        : x(type, problem.shape, between(-1, 3)),
          dy(type, problem.output(), between(-1, 1)),
          scale(floats, problem.statistics(), between(0.5, 2)),
          bias(floats, problem.statistics(), between(-1, 1)),
          mean(floats, problem.statistics(), between(0, 2)),
          variance(floats, problem.statistics(), between(0.5, 2)) {}

    void expect_gradients(const BatchNormProblem& problem, const GivenStatistics& on_device,
                          const reference::Normalisation::Statistics& on_host,
                          bool is_frozen) const {
        Tensor dx(type, problem.shape);
        Tensor dscale(floats, problem.statistics()), dbias(floats, problem.statistics());
        ASSERT_TRUE(runs<BatchNormBackward<T>>(
            problem, {x, dy, scale, on_device, dx, dscale, dbias, is_frozen}));
        const auto backward = reference::Normalisation(problem).backward(
            x.elements(), dy.elements(), scale.elements(), on_host, is_frozen);
        EXPECT_TRUE(dx.matches(backward.dx));
        EXPECT_TRUE(dscale.matches(backward.dscale));
        EXPECT_TRUE(dbias.matches(backward.dbias));
    }

    Tensor x, dy, scale, bias, mean, variance;
};

TEST(Layers, BatchNormTraining) {
    for (const BatchNormProblem& problem : batch_norm_cases()) {
        SCOPED_TRACE(text_of(problem.shape) + " by " + text_of(problem.statistics()));
        BatchNormInputs given(problem);
        const Tensor old_mean(floats, problem.statistics(),
                              [&](Long offset) { return given.mean[offset]; });
        Tensor y(type, problem.output()), variance(floats, problem.statistics());
        Tensor mean(floats, problem.statistics()), inverse(floats, problem.statistics());
        // The running mean changes in place, and the variance goes elsewhere.
        ASSERT_TRUE(
            runs<BatchNormForward<T>>(problem, {given.x, given.scale, given.bias, y, mean, inverse,
                                                given.mean, variance, nullptr, given.variance}));
        const auto forward = reference::Normalisation(problem).forward(
            given.x.elements(), given.scale.elements(), given.bias.elements());
        const auto running = reference::Normalisation::running;
        EXPECT_TRUE(y.matches(forward.y));
        EXPECT_TRUE(mean.matches(forward.mean));
        EXPECT_TRUE(inverse.matches(forward.inverse_deviation));
        EXPECT_TRUE(
            given.mean.matches(running(forward.mean, old_mean.elements(), problem.momentum)));
        EXPECT_TRUE(variance.matches(
            running(forward.unbiased_variance, given.variance.elements(), problem.momentum)));
        given.expect_gradients(problem, {mean, nullptr, inverse},
                               {mean.elements(), {}, inverse.elements()}, /*is_frozen=*/false);
    }
}

TEST(Layers, BatchNormInference) {
    for (const BatchNormProblem& problem : batch_norm_cases()) {
        SCOPED_TRACE(text_of(problem.shape) + " by " + text_of(problem.statistics()));
        const BatchNormInputs given(problem);
        const GivenStatistics on_device{given.mean, given.variance};
        const reference::Normalisation::Statistics on_host{given.mean.elements(),
                                                           given.variance.elements()};
        Tensor y(type, problem.output());
        ASSERT_TRUE(is_ok(
            BatchNormInference<T>::run(problem, {given.x, given.scale, given.bias, on_device, y})));
        EXPECT_TRUE(y.matches(reference::Normalisation(problem).inference(
            given.x.elements(), given.scale.elements(), given.bias.elements(), on_host)));
        given.expect_gradients(problem, on_device, on_host, /*is_frozen=*/true);
    }
}

template <class Index = i8, int rank>
void expect_pooling(const PoolProblem<rank>& problem, const Values& values, int shift = 0) {
    const TensorShape input = problem.input_shape();
    const TensorShape output = problem.output_shape();
    SCOPED_TRACE(text_of(input) + " to " + text_of(output) + ", mode " +
                 std::to_string(static_cast<int>(problem.mode)));
    const Tensor x(type, input, values, shift), dy(type, output, between(-1, 1), shift);
    Tensor y(type, output), dx(type, input), winners(reference::element_type<Index>, output);
    ASSERT_TRUE(is_ok(PoolForward<T, Index>::run(problem, {x, y, winners})));
    EXPECT_TRUE(y.matches(reference::pool_forward(problem, x.elements())));
    if (problem.mode == PoolMode::max) {
        EXPECT_TRUE(winners.matches(reference::pool_winners(problem, x.elements())));
    }
    ASSERT_TRUE(is_ok(PoolBackward<T, Index>::run(problem, {dy, dx, winners})));
    EXPECT_TRUE(dx.matches(reference::pool_backward(problem, x.elements(), dy.elements())));
}

TEST(Layers, Pooling) {
    for (const PoolProblem<2>& problem : pool_cases()) expect_pooling(problem, small_integers());
    for (const ChannelOrder order : {Nchw::order, Nhwc::order}) {
        for (const int shift : {0, 1}) {
            const PoolProblem<2> problem{2,      64,     order,  PoolMode::max, {5, 5},
                                         {3, 3}, {2, 2}, {1, 1}, {1, 1}};
            expect_pooling(problem, between(-9, -1), shift);
            expect_pooling(problem, cycling({-infinity}), shift);
            expect_pooling(problem, cycling({-0.0, 0.0, -1}), shift);
            expect_pooling(problem, cycling({1, 2, NAN, 3, infinity, 0, 5}), shift);
        }
    }
}

TEST(Layers, PoolingWithNoWinnersAndOfOtherRanks) {
    const PoolProblem<2> usual{1, 128, Nchw::order, PoolMode::max, {5, 5}, {3, 3}};
    const PoolProblem<2> large{1, 8, Nhwc::order, PoolMode::max, {13, 13}, {12, 12}};
    for (const PoolProblem<2>& problem : {usual, large}) {
        const Tensor x(type, problem.input_shape(), between(0, 1));
        Tensor y(type, problem.output_shape());
        ASSERT_TRUE(is_ok(PoolForward<T>::run(problem, {x, y, nullptr})));
        EXPECT_TRUE(y.matches(reference::pool_forward(problem, x.elements())));
    }
    // The rank changes only the indexing, so one type is enough.
    if constexpr (OneOf<T, f32>) {
        for (const ChannelOrder order : {Nchw::order, Nhwc::order}) {
            for (const PoolMode mode : {PoolMode::max, PoolMode::average}) {
                expect_pooling(PoolProblem<1>{2, 4, order, mode, {11}, {3}, {2}, {1}, {2}},
                               between(-1, 1));
                expect_pooling<i32>(
                    PoolProblem<3>{2, 4, order, mode, {6, 7, 8}, {5, 6, 5}, {1, 2, 3}, {1, 0, 2}},
                    between(-1, 1));
            }
        }
    }
}

TEST(Layers, LocalResponseNormalisation) {
    for (const LrnProblem& problem : lrn_cases()) {
        const TensorShape shape = problem.shape();
        SCOPED_TRACE(text_of(shape) + ", taps " + std::to_string(problem.taps()));
        const Tensor x(type, shape, between(-3, 3)), dy(type, shape, between(-1, 1));
        Tensor y(type, shape), dx(type, shape), scale(floats, shape);
        ASSERT_TRUE(is_ok(LrnForward<T>::run(problem, {x, y, scale})));
        EXPECT_TRUE(y.matches(reference::lrn_forward(problem, x.elements())));
        ASSERT_TRUE(is_ok(LrnBackward<T>::run(problem, {x, y, scale, dy, dx})));
        EXPECT_TRUE(dx.matches(reference::lrn_backward(problem, x.elements(), dy.elements())));
    }
}

}  // namespace
}  // namespace wavetile::test
