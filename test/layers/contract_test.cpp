// What the layers promise besides their values. These kernels are compiled while the test runs, and
// a refusal needs none.
#include <array>

#include "layers/tensor.hpp"
#include "support/environment.hpp"
#include "wavetile/layer_references.hpp"
#include "wavetile/online_layers.hpp"

namespace wavetile::test {
namespace {

constexpr const reference::ElementType& floats = reference::element_type<f32>;
constexpr auto packed = TensorShape::packed;

testing::AssertionResult is_invalid(const Status& status, const std::string& words) {
    return fails_with(status, StatusCode::invalid_argument, words);
}

class LayerContract : public testing::Test {
    ScopedVariable cache_{"WAVETILE_CACHE_DIR", KERNEL_CACHE};
};

TEST_F(LayerContract, SharedGroupsGiveTheSameBitsEveryTimeAndKeepToTheirWorkspace) {
    using Sum = Reduce<f32, f32, Online>;
    const ReduceProblem problem{packed({100001}), packed({1})};
    const auto bytes = static_cast<Long>(require(Sum::workspace_bytes(problem)));
    ASSERT_GT(bytes, 0);
    const Tensor x(floats, problem.input, between(-1, 1));
    Tensor first(floats, problem.output), second(floats, problem.output);
    const TensorShape scratch = packed({bytes / 4});
    Tensor workspace(floats, scratch, between(0, 1));
    const auto with = [&](Long size) { return Workspace(static_cast<float*>(workspace), size); };

    ASSERT_TRUE(is_ok(Sum::run(problem, {x, first}, with(bytes))));
    ASSERT_TRUE(is_ok(Sum::run(problem, {x, second}, with(bytes))));
    EXPECT_TRUE(first.matches(reference::reduce(problem, x.elements())));
    EXPECT_EQ(first.fetch(), second.fetch());
    EXPECT_TRUE(
        workspace.matches({scratch, [](const auto&) { return reference::Estimate{0, HUGE_VAL}; }}));

    EXPECT_TRUE(is_invalid(Sum::run(problem, {x, first}, with(bytes - 1)), "workspace has"));
    EXPECT_TRUE(is_invalid(Sum::run(problem, {x, first}, static_cast<float*>(workspace) + 1),
                           "the workspace is 4 bytes past a multiple of 16"));
    EXPECT_EQ(require(Sum::workspace_bytes({packed({100000, 64}), packed({100000, 1})})), 0);
}

TEST_F(LayerContract, RefusalsNameTheirCause) {
    const TensorShape shape = packed({2, 3});
    const Tensor any(floats, shape);
    EXPECT_TRUE(
        is_invalid(SoftmaxForward<f32, Online>::run({shape, {2}}, {any, any}), "axes has 2"));
    EXPECT_TRUE(is_invalid(SoftmaxForward<f32, Online>::workspace_bytes({shape, {-1}}).status(),
                           "axes has -1"));
    EXPECT_TRUE(is_invalid(SoftmaxBackward<f32, Online>::run({shape, {1}}, {any, nullptr, any}),
                           "dy is null"));
    EXPECT_TRUE(is_invalid(Reduce<f32, f32, Online>::run({shape, packed({2, 2})}, {any, any}),
                           "output has length 2 on axis 1"));
    EXPECT_TRUE(is_invalid(Dropout<f32, Online>::run({shape, NAN}, {any, any}), "probability"));
    EXPECT_TRUE(is_invalid(BatchNormForward<f32, Online>::run({packed({4})}, {any}), "channels"));
    EXPECT_TRUE(is_invalid(
        BatchNormForward<f32, Online>::run({.shape = shape, .epsilon = -1}, {any}), "epsilon"));
    EXPECT_TRUE(is_invalid(
        BatchNormInference<f32, Online>::run({shape}, {any, any, any, {any, any, any}, any}),
        "both"));
    EXPECT_TRUE(is_invalid(
        LayerNormBackward<f32, f32, Online>::run({shape, {1}}, {any, any, any, nullptr, any, any}),
        "mean is null"));
    EXPECT_TRUE(is_invalid(
        LrnForward<f32, Online>::run({.channels = 3, .image = {1, 1}, .k = 0}, {any, any}),
        "k must"));

    using Pool = PoolForward<f32, i8, Online>;
    const PoolProblem<1> valid{.channels = 1, .input = {200}, .window = {2}};
    const auto with = [&](Array<Long, 1> PoolProblem<1>::* field, Long value) {
        PoolProblem<1> problem = valid;
        problem.*field = {value};
        return Pool::run(problem, {any, any, any});
    };
    EXPECT_TRUE(is_invalid(with(&PoolProblem<1>::stride, 0), "stride is 0"));
    EXPECT_TRUE(is_invalid(with(&PoolProblem<1>::pad_after, 2), "pad_after is 2"));
    EXPECT_TRUE(is_invalid(with(&PoolProblem<1>::window, 201), "the padded input is only 200"));
    EXPECT_TRUE(is_invalid(with(&PoolProblem<1>::window, 129), "must be i32"));
    EXPECT_TRUE(
        is_invalid(PoolBackward<f32, i8, Online>::run(valid, {any, any}), "winners is null"));
}

TEST_F(LayerContract, AFunctionGivenAsTextRuns) {
    OnlineFunction function{
        .type = "Gate",
        .source =
            "struct Gate { float factor; WAVETILE_DEVICE float operator()(float a, float b, "
            "wavetile::Long i) const { return wavetile::Relu{}(a + b) * factor + i; } };",
        .inputs = {"f16", "f32", "ElementOffset"},
        .outputs = {"f32"},
        .state_bytes = 4};
    const ElementwiseProblem problem{{packed({3, 16}), packed({3, 1}), packed({16})},
                                     {packed({3, 16})}};
    const Tensor a(reference::element_type<f16>, problem.inputs[0], between(-1, 1));
    const Tensor b(floats, problem.inputs[1], between(-1, 1));
    Tensor y(floats, problem.outputs[0]);
    const std::array<const void*, 3> inputs{static_cast<f16*>(a), static_cast<float*>(b), nullptr};
    const std::array<void*, 1> outputs{static_cast<float*>(y)};
    const float factor = 4;
    const auto state = std::as_bytes(std::span(&factor, 1));

    const OnlineElementwise operation = require(OnlineElementwise::create(function));
    ASSERT_TRUE(is_ok(operation.run(problem, inputs, outputs, state)));
    EXPECT_TRUE(y.matches({problem.outputs[0], [&](const reference::Position& at) {
                               const double sum = a[at[0] * 16 + at[1]] + b[at[0]];
                               return reference::Estimate{
                                   max(sum, 0.0) * 4 + static_cast<double>(at[1]), 0x1p-19};
                           }}));
    EXPECT_TRUE(is_invalid(operation.run(problem, inputs, outputs), "state has 0 bytes"));
    EXPECT_TRUE(is_invalid(operation.run(problem, {}, outputs, state), "pointers to 0 inputs"));

    function.state_bytes = 0;
    EXPECT_TRUE(
        is_invalid(require(OnlineElementwise::create(function)).run(problem, inputs, outputs),
                   "disagrees with its state_bytes"));
    function.outputs = {"f24"};
    EXPECT_TRUE(is_invalid(OnlineElementwise::create(function).status(), "f24"));
}

}  // namespace
}  // namespace wavetile::test
