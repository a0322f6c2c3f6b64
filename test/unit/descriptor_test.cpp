// Descriptors, and what they fold to, against direct index arithmetic on seeded random sizes.
#include <gtest/gtest.h>

#include <optional>
#include <set>

#include "support/random.hpp"
#include "wavetile/tensor/fold.hpp"
#include "wavetile/tensor/matrix_map.hpp"

namespace wavetile::test {
namespace {

/// An offset, or nothing in the padding.
using Spot = std::optional<Long>;

Spot spot_of(const Location<Long>& location) {
    return location.is_valid ? Spot(location.offset) : std::nullopt;
}

/// Compares every element by each route: 64-bit indices, 32-bit ones with fast division, and, for
/// an affine view, the map that kernels use.
template <class View>
void expect_matrix(const View& view, Long rows, Long columns, auto expected_at) {
    ASSERT_EQ(lengths(view), (Array<Long, 2>{rows, columns}));
    detail::MatrixMap map{};
    if constexpr (detail::AffineDescriptor<View>) {
        detail::AffineMatrix matrix = detail::fold(view);
        matrix.simplify();
        map = detail::MatrixMap::of(matrix);
    }
    for (int row = 0; row <= rows; ++row) {
        for (int column = 0; column <= columns; ++column) {
            const bool is_inside = row < rows && column < columns;
            const Spot expected =
                is_inside ? Spot(expected_at(Long{row}, Long{column})) : std::nullopt;
            if (is_inside) {
                ASSERT_EQ(spot_of(locate(view, row, column)), expected) << row << ", " << column;
                ASSERT_EQ(spot_of(view.template locate<Long>(Array{row, column})), expected)
                    << row << ", " << column;
            }
            if constexpr (detail::AffineDescriptor<View>) {
                const auto place =
                    map.place<UnsignedLong, detail::any_shape, detail::batch_side>(0) +
                    map.place<UnsignedLong, detail::any_shape, detail::row_side>(row) +
                    map.place<UnsignedLong, detail::any_shape, detail::column_side>(column);
                ASSERT_EQ(spot_of({static_cast<Long>(place.offset), map.contains(place)}), expected)
                    << row << ", " << column;
            }
        }
    }
}

class DescriptorProperty : public testing::TestWithParam<int> {
protected:
    Long pick(Long low, Long high) { return random_.between(low, high); }

private:
    Random random_{static_cast<UnsignedLong>(GetParam())};
};
INSTANTIATE_TEST_SUITE_P(Seeds, DescriptorProperty, testing::Range(0, 40));

TEST_P(DescriptorProperty, StridesPast32BitsAndPermutation) {
    const Long rows = pick(1, 9), columns = pick(1, 9), row_step = pick(0, Long{1} << 40),
               column_step = pick(-5, 5);
    const auto view = strided(axis(rows, row_step), axis(columns, column_step));
    expect_matrix(view, rows, columns,
                  [&](Long row, Long column) { return row * row_step + column * column_step; });
    expect_matrix(view | permute<1, 0>(), columns, rows,
                  [&](Long column, Long row) { return row * row_step + column * column_step; });
}

TEST_P(DescriptorProperty, SliceThenPadHidesWhatWasSlicedOff) {
    const Long start = pick(0, 4), length = pick(1, 6), step = pick(1, 3), before = pick(0, 3),
               after = pick(0, 3);
    const auto view =
        packed(5, 30) | slice<0>(4, 5, -1) | slice<1>(start, length, step) | pad<1>(before, after);
    expect_matrix(view, 5, before + length + after, [&](Long row, Long column) {
        return column < before || column >= before + length
                   ? std::nullopt
                   : Spot((4 - row) * 30 + start + (column - before) * step);
    });
}

TEST_P(DescriptorProperty, UnmergeEmbedAndMerge) {
    const Long a = pick(1, 4), b = pick(1, 4), c = pick(1, 4), first = pick(6, 9), up = pick(0, 3),
               down = pick(0, 3);
    const auto view = packed(a * b * c, 20) | embed<1>(first, axis(2, up), axis(3, -down)) |
                      unmerge<0>(a, b, c) | merge(dims<2, 3, 0>, dims<4, 1>);
    expect_matrix(view, c * 2 * a, 3 * b, [&](Long row, Long column) {
        return ((row % a * b + column % b) * c + row / a / 2) * 20 + first + row / a % 2 * up -
               column / b * down;
    });
}

TEST_P(DescriptorProperty, AConvolutionsPatches) {
    const Long n = pick(1, 2), c = pick(1, 3), y = pick(1, 3), x = pick(1, 3),
               stride_h = pick(1, 3), stride_w = pick(1, 3);
    const Long dilation_h = pick(1, 2), dilation_w = pick(1, 2), top = pick(0, 2),
               bottom = pick(0, 2), left = pick(0, 2), right = pick(0, 2);
    const Long hi = pick(5, 8), wi = pick(5, 8);
    const Long ho = (hi + top + bottom - dilation_h * (y - 1) - 1) / stride_h + 1;
    const Long wo = (wi + left + right - dilation_w * (x - 1) - 1) / stride_w + 1;
    const auto view = packed(n, hi, wi, c) | pad<1>(top, bottom) | pad<2>(left, right) |
                      window<1>(y, stride_h, dilation_h) | window<3>(x, stride_w, dilation_w) |
                      merge(dims<0, 1, 3>, dims<2, 4, 5>);
    static_assert(detail::AffineDescriptor<std::remove_const_t<decltype(view)>>);
    expect_matrix(view, n * ho * wo, y * x * c, [&](Long row, Long column) {
        const Long h = row / wo % ho * stride_h + column / c / x * dilation_h - top;
        const Long w = row % wo * stride_w + column / c % x * dilation_w - left;
        return h < 0 || h >= hi || w < 0 || w >= wi
                   ? std::nullopt
                   : Spot(((row / wo / ho * hi + h) * wi + w) * c + column % c);
    });
}

TEST_P(DescriptorProperty, ATransformOfAMergedDimension) {
    const Long a = pick(1, 5), b = pick(1, 5), before = pick(0, 3);
    const auto view = packed(a, 3, b) | merge(dims<0, 2>, dims<1>) | pad<0>(before, 1);
    static_assert(!detail::AffineDescriptor<std::remove_const_t<decltype(view)>>);
    expect_matrix(view, before + a * b + 1, 3, [&](Long row, Long column) {
        row -= before;
        return row < 0 || row >= a * b ? std::nullopt : Spot((row / b * 3 + column) * b + row % b);
    });
}

TEST_P(DescriptorProperty, ASwizzleShufflesChunksWithinEachRow) {
    const Long rows = pick(1, 20), columns = 8 * pick(1, 3);
    const auto view = packed(rows, columns) |
                      swizzle<0, SwizzlePattern{.chunk = 2, .rows_per_phase = 2, .phases = 4}>();
    std::set<Long> offsets;
    expect_matrix(view, rows, columns, [&](Long row, Long column) {
        return *offsets.insert(row * columns + (column / 2 ^ row / 2 % 4) * 2 + column % 2).first;
    });
    EXPECT_EQ(static_cast<Long>(offsets.size()), rows * columns);
}

TEST(Descriptor, ConstantLengthsStayConstant) {
    constexpr auto fixed = packed(constant<4>, constant<10>) | pad<1>(constant<1>, constant<1>) |
                           window<1>(constant<3>, constant<2>) | merge(dims<0, 1>, dims<2>);
    static_assert(OneOf<decltype(fixed.length<0>()), Constant<20>>);
    static_assert(locate(fixed, 7, 2).offset == 15 && !locate(fixed, 5, 0).is_valid);

    const auto mixed = packed(7, constant<8>, constant<2>) | merge(dims<0>, dims<1, 2>);
    static_assert(OneOf<decltype(mixed.length<0>()), Long> &&
                  OneOf<decltype(mixed.length<1>()), Constant<16>>);
    EXPECT_EQ(locate(mixed, 6, 15).offset, 111);
}

/// One dimension, at the offsets 0, 1, 4, 9 and 16.
struct SquareOffsets {
    static constexpr int rank = 1;

    template <int dimension>
    constexpr Long length() const {
        return 5;
    }
    template <class Offset, class Index>
    constexpr Location<Offset> locate(const Array<Index, 1>& index) const {
        return {.offset = index[0] * index[0], .is_valid = true};
    }
};

TEST(Descriptor, TransformsApplyToAnyTypeThatMeetsTheConcept) {
    expect_matrix(SquareOffsets{} | window<0>(2), 4, 2,
                  [](Long position, Long tap) { return (position + tap) * (position + tap); });
}

TEST(Fold, AnUnpaddedPointwiseConvolutionIsAPlainMatrix) {
    auto matrix = detail::fold(packed(2, 5, 6, 8) | pad<1>(0, 0) | pad<2>(0, 0) | window<1>(1) |
                               window<3>(1) | merge(dims<0, 1, 3>, dims<2, 4, 5>));
    matrix.simplify();
    EXPECT_EQ(matrix.bounds, 0);
    EXPECT_EQ(matrix.sides[detail::row_side].count, 1);
    EXPECT_EQ(matrix.sides[detail::column_side].count, 1);
}

}  // namespace
}  // namespace wavetile::test
