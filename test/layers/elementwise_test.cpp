// Elementwise operations with functions of the user's.
#include "layers/cases.hpp"
#include "layers/tensor.hpp"
#include "wavetile/layer_references.hpp"
#include "wavetile/layers.hpp"

namespace wavetile::test {

struct ScaledSumAndOrder {
    float factor;
    WAVETILE_DEVICE Tuple<float, int> operator()(float a, float b, int c) const {
        return wavetile::make_tuple(factor * a + b + static_cast<float>(c), a < b ? -1 : 1);
    }
};

struct AddOffset {
    WAVETILE_DEVICE double operator()(double value, Long offset) const {
        return value + static_cast<double>(offset);
    }
};

namespace {

using reference::element_type;
using Mixed = Elementwise<ScaledSumAndOrder, Inputs<bf16, f32, i8>, Outputs<f16, i8>>;

TensorShape broadcast_from(Random& random, TensorShape shape) {
    AxisSet axes;
    for (int axis = 0; axis < shape.rank; ++axis) {
        if (random.one_in(3)) axes.add(axis);
    }
    return random.one_in(4) ? random_layout(random, shape.reduced(axes)) : shape.reduced(axes);
}

TEST(Elementwise, BroadcastsMixesTypesAndHasSeveralOutputs) {
    const auto packed = TensorShape::packed;
    std::vector<ElementwiseProblem> problems{
        {{packed({4, 5, 64}), packed({64}), TensorShape{}},
         {packed({4, 5, 64}), packed({4, 5, 64})}},
        {{packed({5, 1}), packed({1, 16}), packed({5, 16})}, {packed({5, 16}), packed({5, 16})}},
        {{packed({9001}), packed({9001}), packed({1})}, {packed({9001}), packed({9001})}},
        {{packed({0, 3}), packed({3}), packed({1})}, {packed({0, 3}), packed({0, 3})}}};
    Random random(4);
    for (int i = 0; i < 60; ++i) {
        const TensorShape shape = random_shape(random);
        problems.push_back({{shape, broadcast_from(random, shape), broadcast_from(random, shape)},
                            {shape, random.one_in(4) ? random_layout(random, shape) : shape}});
    }
    for (const ElementwiseProblem& problem : problems) {
        SCOPED_TRACE(text_of(problem.outputs[0]) + " from " + text_of(problem.inputs[1]));
        const Tensor a(element_type<bf16>, problem.inputs[0], between(-2, 2));
        const Tensor b(element_type<f32>, problem.inputs[1], between(-2, 2), random.one_in(8));
        const Tensor c(element_type<i8>, problem.inputs[2], between(-5, 5));
        Tensor sum(element_type<f16>, problem.outputs[0]),
            order(element_type<i8>, problem.outputs[1]);
        ASSERT_TRUE(is_ok(Mixed::run(problem, {a, b, c, sum, order}, {2})));
        const std::vector inputs{a.elements(), b.elements(), c.elements()};
        EXPECT_TRUE(sum.matches(reference::elementwise(problem, 0, inputs, [](auto values) {
            return reference::Estimate{2 * values[0] + values[1] + values[2], 0x1p-20};
        })));
        EXPECT_TRUE(order.matches(reference::elementwise(problem, 1, inputs, [](auto values) {
            return reference::Estimate{values[0] < values[1] ? -1.0 : 1.0};
        })));
    }
}

TEST(Elementwise, GivesOffsetsBeyond32BitsAndWorksInPlace) {
    const TensorShape shape = TensorShape::packed({3, 7});
    const TensorShape offsets{.rank = 2, .lengths = {3, 7}, .strides = {Long{1} << 40, 5}};
    Tensor values(element_type<f64>, shape, [](Long) { return 0.5; });
    using Operation = Elementwise<AddOffset, Inputs<f64, ElementOffset>, Outputs<f64>>;
    ASSERT_TRUE(is_ok(Operation::run({{shape, offsets}, {shape}}, {values, nullptr, values})));
    EXPECT_TRUE(values.matches({shape, [](const reference::Position& at) {
                                    return reference::Estimate{
                                        0.5 + static_cast<double>((at[0] << 40) + 5 * at[1])};
                                }}));
}

TEST(Elementwise, NamesWhatIsWrong) {
    const auto packed = TensorShape::packed;
    const TensorShape shape = packed({2, 3});
    const Tensor memory(element_type<f32>, shape);
    const auto refuses = [&](const ElementwiseProblem& problem, const char* words) {
        return fails_with(Mixed::run(problem, {memory, memory, memory, memory, memory}),
                          StatusCode::invalid_argument, words);
    };
    const TensorShape overlapping{.rank = 2, .lengths = {2, 3}, .strides = {2, 1}};
    const TensorShape backwards{.rank = 1, .lengths = {3}, .strides = {-1}};
    const Long huge = Long{1} << 40;
    EXPECT_TRUE(refuses({{shape}, {shape}}, "the problem has 1 inputs and 1 outputs"));
    EXPECT_TRUE(refuses({{shape, packed({2}), shape}, {shape, shape}},
                        "inputs[1] has length 2 on axis 0, but the output has 3"));
    EXPECT_TRUE(
        refuses({{shape, shape, packed({1, 2, 3})}, {shape, shape}}, "inputs[2] has 3 axes"));
    EXPECT_TRUE(refuses({{shape, shape, shape}, {shape, packed({3, 2})}}, "outputs[1] must have"));
    EXPECT_TRUE(refuses({{shape, shape, shape}, {overlapping, shape}}, "elements overlap"));
    EXPECT_TRUE(refuses({{backwards, shape, shape}, {shape, shape}}, "inputs[0] has stride -1"));
    EXPECT_TRUE(refuses({{packed({-2}), shape, shape}, {shape, shape}}, "has length -2"));
    EXPECT_TRUE(refuses({{packed({huge, huge}), shape, shape}, {shape, shape}}, "size overflow"));
    EXPECT_TRUE(refuses({{packed({1, 1, 1, 1, 1, 1, 1}), shape, shape}, {shape, shape}},
                        "has 7 axes, but may have at most 6"));
    EXPECT_TRUE(
        refuses({{shape.permuted({0, 0}), shape, shape}, {shape, shape}}, "each axis once"));

    const ElementwiseProblem valid{{shape, shape, shape}, {shape, shape}};
    EXPECT_TRUE(fails_with(Mixed::run(valid, {memory, nullptr, memory, memory, memory}),
                           StatusCode::invalid_argument, "inputs[1] is null"));
    auto* const odd = reinterpret_cast<f16*>(static_cast<Byte*>(memory) + 1);
    EXPECT_TRUE(fails_with(Mixed::run(valid, {memory, memory, memory, odd, memory}),
                           StatusCode::invalid_argument, "outputs[0] is not aligned"));
}

}  // namespace
}  // namespace wavetile::test
