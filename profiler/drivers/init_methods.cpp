// The original drivers' init methods, with fixed seeds so that a run can be repeated.
#include "drivers/init_methods.hpp"

#include "wavetile/reference/fill.hpp"

namespace wavetile::profiler {

namespace {

using reference::UniformInteger;
using reference::UniformReal;

constexpr UnsignedLong first_seed = 1;
constexpr UnsignedLong second_seed = 2;

InputValues reals(InitStyle style, const reference::ElementType& type) {
    // As integers, reals this small would nearly all be zero.
    const double scale = type.is_integer() ? 127 : 1;
    const auto between = [scale](double low, double high, UnsignedLong seed) {
        return UniformReal{.low = low * scale, .high = high * scale, .seed = seed};
    };
    if (style == InitStyle::backward_weight) {
        return {between(-0.1, 0.1, first_seed), between(-0.1, 0.1, second_seed)};
    }
    return {between(0, 1, first_seed), between(-0.5, 0.5, second_seed)};
}

InputValues checkerboard(const reference::Shape& second) {
    const auto positive = [](UnsignedLong seed) {
        return UniformInteger{.low = 1, .high = 4, .seed = seed};
    };
    return {positive(first_seed), [second, magnitude = positive(second_seed)](Long offset) {
                Long sum = 0;
                for (const Long coordinate : second.coordinates_of(offset)) sum += coordinate;
                return sum % 2 == 0 ? magnitude(offset) : -magnitude(offset);
            }};
}

}  // namespace

std::string init_help(InitStyle style) {
    const std::string real_ranges = style == InitStyle::backward_weight
                                        ? "both in [-0.1, 0.1]"
                                        : "in [0, 1] and in [-0.5, 0.5]";
    const std::string others = style == InitStyle::gemm
                                   ? "as 5"
                                   : "integers from 1 to 4, the second's with alternating signs";
    return "0: zeros   1: ones   2: ones and integers   3: integers and ones\n"
           "4: integers (random, from -5 to 4)\n"
           "5: random reals, " +
           real_ranges + " (for i8, times 127)\nany other: " + others;
}

InputValues initial_values(Long method, InitStyle style, const reference::ElementType& type,
                           const reference::Shape& second) {
    const auto ones = [](Long /*offset*/) { return 1.0; };
    const auto integers = [](UnsignedLong seed) {
        return UniformInteger{.low = -5, .high = 4, .seed = seed};
    };
    switch (method) {
        case 0: return {};
        case 1: return {ones, ones};
        case 2: return {ones, integers(second_seed)};
        case 3: return {integers(first_seed), ones};
        case 4: return {integers(first_seed), integers(second_seed)};
        case 5: return reals(style, type);
        default: return style == InitStyle::gemm ? reals(style, type) : checkerboard(second);
    }
}

}  // namespace wavetile::profiler
