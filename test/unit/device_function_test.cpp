// Descriptors, conversions and activations give on the device what they give on the host, and its
// buffers keep to their size.
#include <cmath>
#include <limits>

#include "support/device.hpp"
#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/epilogues.hpp"
#include "wavetile/reference.hpp"
#include "wavetile/runtime/launch.hpp"
#include "wavetile/tensor/regroup.hpp"
#include "wavetile/tensor/transforms.hpp"

namespace wavetile::test {

/// `results[i] = function(values[i])`
template <class Function, class Value, class Returned>
struct Map {
    struct Arguments {
        Function function;
        const Value* values;
        Returned* results;
        int count;
    };
    static constexpr int threads = 64;
    static constexpr int lds_bytes = 0;
    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* /*lds*/) {
        for (int i = arch::thread_index(); i < arguments.count; i += threads) {
            arguments.results[i] = arguments.function(arguments.values[i]);
        }
    }
};

/// Builds its descriptor wherever it runs.
struct PatchOffset {
    int width;
    WAVETILE_HOST_DEVICE Long operator()(int index) const {
        const auto view = packed(3, width, constant<4>) | pad<1>(2, 1) | window<1>(3, 2) |
                          slice<3>(3, 4, -1) | merge(dims<0, 1, 2, 3>);
        const Location<Long> location = view.locate<Long>(Array<int, 1>{index});
        return location.is_valid ? location.offset : -1;
    }
};

template <class To>
struct Narrow {
    WAVETILE_DEVICE To operator()(float value) const { return arch::narrow<To>(value); }
};

struct Widen {
    WAVETILE_DEVICE float operator()(auto value) const { return arch::widen(value); }
};

namespace {

template <class Returned, class Function, class Value>
std::vector<Returned> on_device(const Function& function, const std::vector<Value>& values) {
    const DeviceVector<Value> input(values);
    const DeviceVector<Returned> results(values.size());
    require(launch<Map<Function, Value, Returned>>(
        {function, input.data(), results.data(), static_cast<int>(values.size())}, 1));
    return results.download();
}

TEST(OnTheDevice, DescriptorsAgreeWithTheHost) {
    std::vector<int> indices(Long{3} * 6 * 3 * 4);
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<int>(i);
    const auto offsets = on_device<Long>(PatchOffset{11}, indices);
    for (const int index : indices) ASSERT_EQ(offsets[index], PatchOffset{11}(index));
    EXPECT_EQ(offsets.front(), -1);
    EXPECT_EQ(offsets.back(), (2 * 11 + 10) * 4);
}

template <class To>
void expect_rounding_like_the_references() {
    std::vector<float> values{0,       0.5F,   1.5F,  2.5F,
                              -127.5F, 127.5F, 65520, 2049,
                              2051,    3e9F,   -3e9F, std::numeric_limits<float>::infinity()};
    for (int i = 0; i < 4000; ++i) {
        values.push_back(
            static_cast<float>(std::ldexp(reference::UniformReal{-1, 1}(i), i % 60 - 28)));
    }
    const auto results = on_device<To>(Narrow<To>{}, values);
    const reference::ElementType& type = reference::element_type<To>;
    for (std::size_t i = 0; i < values.size(); ++i) {
        ASSERT_EQ(type.load(results.data(), static_cast<Long>(i)), type.rounded(values[i]))
            << values[i] << " to " << type.facts.name;
    }
}

TEST(OnTheDevice, ConversionsRoundAndSaturate) {
    expect_rounding_like_the_references<f16>();
    expect_rounding_like_the_references<bf16>();
    expect_rounding_like_the_references<e4m3>();
    expect_rounding_like_the_references<e5m2_fnuz>();
    expect_rounding_like_the_references<i8>();
    expect_rounding_like_the_references<i32>();
}

template <class T>
void expect_every_pattern_widens() {
    std::vector<T> values(256);
    for (int bits = 0; bits < 256; ++bits) values[bits] = bit_cast<T>(static_cast<Byte>(bits));
    const auto results = on_device<float>(Widen{}, values);
    for (int bits = 0; bits < 256; ++bits) {
        const auto expected = static_cast<float>(values[bits]);
        ASSERT_TRUE(std::isnan(expected)
                        ? std::isnan(results[bits])
                        : bit_cast<Word>(results[bits]) == bit_cast<Word>(expected))
            << number_facts<T>.name << " pattern " << bits << " gives " << results[bits];
    }
}

TEST(OnTheDevice, EveryEightBitFloatWidensAsOnTheHost) {
    expect_every_pattern_widens<e4m3>();
    expect_every_pattern_widens<e5m2>();
    expect_every_pattern_widens<e4m3_fnuz>();
    expect_every_pattern_widens<e5m2_fnuz>();
}

template <class Real, class Activation>
void expect_activation(long double (*exact)(long double)) {
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    const auto special = on_device<Real>(
        Activation{},
        std::vector<Real>{-infinity, infinity, std::numeric_limits<Real>::quiet_NaN()});
    EXPECT_EQ(special[0], 0);
    EXPECT_EQ(special[1], infinity);
    EXPECT_TRUE(std::isnan(special[2]));

    std::vector<Real> values{-1000, 1000};
    for (int i = -1200; i <= 1200; ++i) values.push_back(static_cast<Real>(i) / 97);
    const auto results = on_device<Real>(Activation{}, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto tolerance = 8 * std::numeric_limits<Real>::epsilon() * std::abs(values[i]);
        ASSERT_LE(std::abs(results[i] - exact(values[i])), tolerance) << "at " << values[i];
    }
}

TEST(OnTheDevice, ActivationsAreAccurateAndKeepNans) {
    const auto gelu = [](long double x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; };
    const auto silu = [](long double x) { return x / (1 + std::exp(-x)); };
    expect_activation<float, Gelu>(gelu);
    expect_activation<double, Gelu>(gelu);
    expect_activation<float, Silu>(silu);
    expect_activation<double, Silu>(silu);
    expect_activation<float, Relu>([](long double x) { return x > 0 ? x : 0; });
}

TEST(DeviceBuffer, RefusesWhatDoesNotFit) {
    EXPECT_TRUE(fails_with(DeviceBuffer::allocate(std::size_t{1} << 50).status(),
                           StatusCode::out_of_memory, "1073741824 MiB"));
    DeviceBuffer buffer = require(DeviceBuffer::allocate(8));
    const Long value = 0;
    EXPECT_TRUE(fails_with(buffer.upload(&value, 8, 1), StatusCode::invalid_argument,
                           "8 bytes at offset 1"));
}

}  // namespace
}  // namespace wavetile::test
