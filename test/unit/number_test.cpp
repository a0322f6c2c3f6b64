// The narrow floating-point types, fast division and packed vectors.
#include "wavetile/core/number.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/random.hpp"
#include "wavetile/core/fast_divisor.hpp"
#include "wavetile/core/long_divisor.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/vector.hpp"

namespace wavetile::test {
namespace {

template <class T>
float value_of(Word bits) {
    return bit_cast<T>(static_cast<typename T::Bits>(bits));
}

constexpr float infinity = std::numeric_limits<float>::infinity();

TEST(NarrowFloat, LandmarksAreThePublishedOnes) {
    EXPECT_EQ(value_of<f16>(0x7BFF), 65504);
    EXPECT_EQ(value_of<f16>(0x0001), 0x1p-24F);
    EXPECT_EQ(value_of<f16>(0xFC00), -infinity);
    EXPECT_EQ(value_of<bf16>(0x3F80), 1);
    EXPECT_EQ(value_of<e4m3>(0x7E), 448);
    EXPECT_EQ(value_of<e4m3>(0x01), 0x1p-9F);
    EXPECT_EQ(value_of<e5m2>(0x7B), 57344);
    EXPECT_EQ(value_of<e5m2>(0x7C), infinity);
    EXPECT_EQ(value_of<e4m3_fnuz>(0x7F), 240);
    EXPECT_EQ(value_of<e5m2_fnuz>(0xFF), -57344);
    EXPECT_EQ(value_of<e4m3_fnuz>(0x38), value_of<e4m3>(0x38) / 2);
    for (const float nan : {value_of<e4m3>(0x7F), value_of<e4m3>(0xFF), value_of<e4m3_fnuz>(0x80),
                            value_of<e5m2_fnuz>(0x80)}) {
        EXPECT_TRUE(std::isnan(nan));
    }
}

TEST(NarrowFloat, SixteenBitsOverflowAndEightSaturate) {
    EXPECT_EQ(float{f16(65519.F)}, 65504);
    EXPECT_EQ(float{f16(65520.F)}, infinity);
    EXPECT_EQ(float{bf16(-std::numeric_limits<float>::max())}, -infinity);
    EXPECT_EQ(float{e4m3(1e9F)}, 448);
    EXPECT_EQ(float{e5m2(-infinity)}, -57344);
    EXPECT_EQ(float{e4m3_fnuz(infinity)}, 240);
    EXPECT_EQ(e4m3_fnuz(-1e-30F).bits, 0);
    EXPECT_EQ(e4m3(-1e-30F).bits, 0x80);
}

template <class T>
class EveryNarrowFloat : public testing::Test {};
using NarrowFloats = testing::Types<f16, bf16, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz>;
TYPED_TEST_SUITE(EveryNarrowFloat, NarrowFloats, );

TYPED_TEST(EveryNarrowFloat, RoundsToNearestWithTiesToEven) {
    using T = TypeParam;
    EXPECT_TRUE(std::isnan(float{T(std::nanf(""))}));
    for (Word bits = 0; bits < T::Format::largest; ++bits) {
        const float low = value_of<T>(bits), high = value_of<T>(bits + 1);
        const float middle = low + (high - low) / 2;
        ASSERT_LT(low, high);
        ASSERT_EQ(T(low).bits, bits);
        ASSERT_EQ(T(-high).bits, (bits + 1) | T::Format::sign_bit);
        ASSERT_EQ(T(std::nextafter(middle, low)).bits, bits);
        ASSERT_EQ(T(middle).bits, bits + bits % 2);
        ASSERT_EQ(T(std::nextafter(middle, high)).bits, bits + 1);
    }
}

TEST(FastDivisor, AgreesWithDivisionAtEveryMagnitude) {
    Random random(1);
    const auto any_magnitude = [&](Long least) {
        return static_cast<int>(max(random.between(0, int_max) >> random.between(0, 30), least));
    };
    for (int trial = 0; trial < 20000; ++trial) {
        const int divisor = trial < 31    ? 1 << trial
                            : trial == 31 ? static_cast<int>(int_max)
                                          : any_magnitude(1);
        const int multiple = any_magnitude(0) / divisor * divisor;
        for (const int dividend :
             {0, any_magnitude(0), multiple, max(multiple - 1, 0), static_cast<int>(int_max)}) {
            int quotient = dividend;
            ASSERT_EQ(FastDivisor::of(divisor).split_off(quotient), dividend % divisor)
                << dividend << " by " << divisor;
            ASSERT_EQ(quotient, dividend / divisor);
        }
    }
}

TEST(LongDivisor, DividesAny63BitNumber) {
    Random random(5);
    const auto any_magnitude = [&] {
        const Long bits = random.between(0, std::numeric_limits<Long>::max() - 1);
        return bits >> random.between(0, 62);
    };
    for (int trial = 0; trial < 5000; ++trial) {
        const Long divisor = max<Long>(any_magnitude() / 2, 1);
        const Long whole = any_magnitude();
        Long quotient = whole;
        ASSERT_EQ(detail::LongDivisor::of(divisor).split_off(quotient), whole % divisor);
        ASSERT_EQ(quotient, whole / divisor);
    }
}

TEST(Vector, HoldsElementsAsMemoryDoes) {
    const Array<i8, 8> bytes{1, -2, 3, -4, 5, -6, 7, -8};
    auto vector = bit_cast<Vector<i8, 8>>(bytes);
    for (int i = 0; i < 8; ++i) EXPECT_EQ(vector.get(i), bytes[i]);
    vector.set(5, 60);
    EXPECT_EQ((bit_cast<Array<i8, 4>>(vector.part<4>(1))), (Array<i8, 4>{5, 60, 7, -8}));

    Vector<double, 2> doubles{};
    doubles.set(1, 0.1);
    EXPECT_EQ((bit_cast<Array<double, 2>>(doubles)), (Array<double, 2>{0, 0.1}));
}

}  // namespace
}  // namespace wavetile::test
