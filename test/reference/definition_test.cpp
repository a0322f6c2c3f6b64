// The references against known values, and against the plainest possible loops.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "wavetile/problem/conv_validation.hpp"
#include "wavetile/reference.hpp"

namespace wavetile::reference {
namespace {

using Values = std::vector<double>;
using enum ConvDirection;
using enum MatrixOrder;

constexpr double gap = -99;

Values computed(const Operation& operation, const Values& first, const Values& second) {
    Values output(operation.output.span(), gap);
    compute(operation, inputs<f64>(first.data(), second.data()), output.data());
    return output;
}

TEST(ReferenceGemm, MultipliesInEveryLayout) {
    const GemmProblem problem{.m = 2, .n = 2, .k = 3};
    EXPECT_EQ(computed(gemm(problem, {row_major, row_major, row_major}), {1, 2, 3, 4, 5, 6},
                       {7, 8, 9, 10, 11, 12}),
              (Values{58, 64, 139, 154}));
    EXPECT_EQ(computed(gemm(problem, {column_major, column_major, column_major}),
                       {1, 4, 2, 5, 3, 6}, {7, 9, 11, 8, 10, 12}),
              (Values{58, 139, 64, 154}));
}

TEST(ReferenceGemm, FollowsBatchStridesAndLeavesGaps) {
    const GemmProblem problem{
        .m = 1, .n = 1, .k = 2, .batch = 2, .batch_stride_b = 0, .batch_stride_d = 2};
    EXPECT_EQ(computed(gemm(problem, {row_major, row_major, row_major}), {1, 2, 3, 4}, {10, 1}),
              (Values{12, gap, 34}));
}

TEST(ReferenceGemm, AnEmptyReductionGivesZeros) {
    EXPECT_EQ(computed(gemm({.m = 1, .n = 2, .k = 0}, {row_major, row_major, row_major}), {}, {}),
              (Values{0, 0}));
}

TEST(ReferenceGemm, DescribesOneElement) {
    const Values a{1, -2, 3, 4};
    const Values b{5, 6, 7, 8};
    const detail::Element element =
        detail::element_at(gemm({.m = 2, .n = 2, .k = 2}, {row_major, row_major, column_major}),
                           inputs<f64>(a.data(), b.data()), 1);
    EXPECT_EQ(element.coordinates, (Coordinates{0, 0, 1}));
    EXPECT_EQ(element.offset, 2);
    EXPECT_EQ(element.term_count, 2);
    EXPECT_EQ(element.sum, 6 - 16);
    EXPECT_EQ(element.magnitude, 6 + 16);
}

template <class T>
class ReferenceTypes : public testing::Test {};
using InputTypes = testing::Types<f16, bf16, f32, tf32, f64, i8, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz>;
TYPED_TEST_SUITE(ReferenceTypes, InputTypes);

TYPED_TEST(ReferenceTypes, AreDecoded) {
    using Stored = StorageOf<TypeParam>;
    const std::vector<Stored> a{Stored(1), Stored(-2), Stored(3)};
    const std::vector<Stored> b{Stored(4), Stored(5), Stored(-6)};
    SumOf<TypeParam> d = 0;
    compute(gemm({.m = 1, .n = 1, .k = 3}, {row_major, row_major, row_major}),
            inputs<TypeParam>(a.data(), b.data()), &d);
    EXPECT_EQ(d, 4 - 10 - 18);
}

// Outputs 0 and 1 read inputs (-1, 1) and (1, 3).
constexpr ConvProblem<1> strided{.in_channels = 1,
                                 .out_channels = 1,
                                 .input = {4},
                                 .filter = {2},
                                 .stride = {2},
                                 .dilation = {2},
                                 .pad_before = {1}};

TEST(ReferenceConvolution, GivesKnownValuesInEachDirection) {
    const Values x{1, 2, 3, 4};
    const Values w{10, 100};
    const Values dy{5, 7};
    EXPECT_EQ(computed(convolution(strided, forward, Nhwc::order), x, w), (Values{200, 420}));
    EXPECT_EQ(computed(convolution(strided, backward_data, Nhwc::order), dy, w),
              (Values{0, 570, 0, 700}));
    EXPECT_EQ(computed(convolution(strided, backward_weight, Nhwc::order), x, dy),
              (Values{14, 38}));
}

TEST(ReferenceConvolution, FlipsTheFilter) {
    ConvProblem<1> flipped = strided;
    flipped.flip_filter = true;
    EXPECT_EQ(computed(convolution(flipped, forward, Nhwc::order), {1, 2, 3, 4}, {10, 100}),
              (Values{20, 240}));
}

TEST(ReferenceConvolution, KeepsGroupsApartInBothLayouts) {
    const ConvProblem<1> problem{
        .in_channels = 2, .out_channels = 2, .groups = 2, .input = {2}, .filter = {1}};
    EXPECT_EQ(computed(convolution(problem, forward, Nchw::order), {1, 2, 3, 4}, {10, 100}),
              (Values{10, 20, 300, 400}));
    EXPECT_EQ(computed(convolution(problem, forward, Nhwc::order), {1, 2, 3, 4}, {10, 100}),
              (Values{10, 200, 30, 400}));
}

template <int rank>
ConvProblem<rank> random_problem(std::mt19937& random, ChannelOrder order) {
    const auto between = [&](Long low, Long high) {
        return std::uniform_int_distribution<Long>(low, high)(random);
    };
    ConvProblem<rank> problem{.batch = between(1, 3), .groups = between(1, 3)};
    problem.in_channels = problem.groups * between(1, 9);
    problem.out_channels = problem.groups * between(1, 3);
    problem.flip_filter = between(0, 1) == 1;
    for (int axis = 0; axis < rank; ++axis) {
        problem.filter[axis] = between(1, 6 - rank);
        problem.stride[axis] = between(1, 4);
        problem.dilation[axis] = between(1, 3);
        problem.pad_before[axis] = between(0, 3);
        problem.pad_after[axis] = between(0, 2);
        problem.input[axis] = problem.dilation[axis] * (problem.filter[axis] - 1) + between(1, 4);
    }
    if (between(0, 1) == 1) {
        const auto spread = [](auto tensor) {
            for (Long& stride : tensor.strides) stride *= 2;
            return tensor.strides;
        };
        problem.input_strides = spread(problem.input_tensor(order));
        problem.filter_strides = spread(problem.filter_tensor(order));
        problem.output_strides = spread(problem.output_tensor(order));
    }
    return problem;
}

/// Calls `visit` with the offsets in input, filter and output of every multiplication.
template <int rank, class Visit>
void for_each_product(const ConvProblem<rank>& problem, const Operation& shapes, Visit visit) {
    Shape one_filter = shapes.second;
    one_filter.lengths[0] = 1;
    for (Long i = 0; i < shapes.output.size() * one_filter.size(); ++i) {
        const Coordinates y = shapes.output.coordinates_of(i / one_filter.size());
        Coordinates w = one_filter.coordinates_of(i % one_filter.size());
        w[0] = y[1];
        const Long group = y[1] * problem.groups / problem.out_channels;
        Coordinates x{y[0], group * one_filter.lengths[1] + w[1]};
        bool is_inside = true;
        for (int axis = 0; axis < rank; ++axis) {
            const Long tap =
                problem.flip_filter ? problem.filter[axis] - 1 - w[2 + axis] : w[2 + axis];
            x[2 + axis] = y[2 + axis] * problem.stride[axis] + tap * problem.dilation[axis] -
                          problem.pad_before[axis];
            is_inside = is_inside && x[2 + axis] >= 0 && x[2 + axis] < problem.input[axis];
        }
        if (is_inside) {
            visit(shapes.first.offset_of(x), shapes.second.offset_of(w),
                  shapes.output.offset_of(y));
        }
    }
}

Values random_values(const Shape& shape, UnsignedLong seed) {
    Values values(shape.span());
    fill(values.data(), shape.span(), UniformInteger{.low = -9, .high = 9, .seed = seed});
    return values;
}

template <int rank>
void expect_the_same_as_plain_loops(std::mt19937& random, ChannelOrder order) {
    const ConvProblem<rank> problem = random_problem<rank>(random, order);
    ASSERT_TRUE(validate(problem).ok());
    const Operation shapes = convolution(problem, forward, order);
    const Values x = random_values(shapes.first, 1);
    const Values w = random_values(shapes.second, 2);
    const Values dy = random_values(shapes.output, 3);
    Values dx(x.size());
    Values dw(w.size());
    Values y(dy.size());
    for_each_product(problem, shapes, [&](Long input, Long filter, Long output) {
        y[output] += x[input] * w[filter];
        dx[input] += dy[output] * w[filter];
        dw[filter] += x[input] * dy[output];
    });
    const auto expect = [&](ConvDirection direction, const Values& first, const Values& second,
                            const Values& result) {
        const Verdict verdict = verify(convolution(problem, direction, order),
                                       inputs<f64>(first.data(), second.data()), result.data());
        EXPECT_TRUE(verdict.passed()) << verdict.message();
        EXPECT_EQ(verdict.total_difference, 0);
    };
    expect(forward, x, w, y);
    expect(backward_data, dy, w, dx);
    expect(backward_weight, x, dy, dw);
}

TEST(ReferenceConvolution, AgreesWithPlainLoopsOnRandomProblems) {
    for (int seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const ChannelOrder order = seed % 2 == 0 ? Nchw::order : Nhwc::order;
        expect_the_same_as_plain_loops<1>(random, order);
        expect_the_same_as_plain_loops<2>(random, order);
        expect_the_same_as_plain_loops<3>(random, order);
    }
}

}  // namespace
}  // namespace wavetile::reference
