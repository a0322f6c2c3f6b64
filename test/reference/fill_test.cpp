// Seeded test data, and rounding to each kind of element.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "wavetile/reference.hpp"

namespace wavetile::reference {
namespace {

// Enough for several threads.
constexpr Long count = 300'000;

std::vector<double> filled(const std::function<double(Long)>& value_at) {
    std::vector<double> values(count);
    fill(values.data(), count, value_at);
    return values;
}

TEST(ReferenceFill, DependsOnlyOnTheSeedAndTheIndex) {
    const UniformReal uniform{.low = 0, .high = 1, .seed = 7};
    const auto values = filled(uniform);
    for (Long i = 0; i < count; ++i) ASSERT_EQ(values[i], uniform(i));
    EXPECT_NE(values, filled(UniformReal{.low = 0, .high = 1, .seed = 8}));
}

TEST(ReferenceFill, RealsSpanTheirRange) {
    const auto values = filled(UniformReal{.low = -1, .high = 3});
    EXPECT_NEAR(std::ranges::min(values), -1, 1e-3);
    EXPECT_NEAR(std::ranges::max(values), 3, 1e-3);
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / count, 1, 1e-2);
}

TEST(ReferenceFill, IntegersIncludeBothEnds) {
    const auto values = filled(UniformInteger{.low = -2, .high = 1});
    EXPECT_EQ(std::set(values.begin(), values.end()), (std::set<double>{-2, -1, 0, 1}));
}

TEST(ReferenceRounding, TiesGoToEvenAndNarrowTypesSaturate) {
    EXPECT_EQ(element_type<i8>.rounded(2.5), 2);
    EXPECT_EQ(element_type<i8>.rounded(-3.5), -4);
    EXPECT_EQ(element_type<i8>.rounded(300), 127);
    EXPECT_EQ(element_type<i32>.rounded(-1e12), -2147483648.0);
    EXPECT_EQ(element_type<e4m3>.rounded(1000), 448);
    EXPECT_EQ(element_type<f16>.rounded(2049), 2048);
    EXPECT_EQ(element_type<f16>.rounded(65520), HUGE_VAL);
}

}  // namespace
}  // namespace wavetile::reference
