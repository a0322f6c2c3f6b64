// The five command lines of Composable Kernel's 2021 README, and what they printed on gfx908.
#pragma once

#include <array>

#include "run_driver.hpp"
#include "wavetile/core/traits.hpp"

namespace wavetile::test {

struct HeadlineLine {
    Driver driver;
    const char* layout_and_algorithm;
    /// verify, init, log and repeat.
    const char* settings;
    const char* sizes;
    /// Of input, filter and output.
    std::array<const char*, 3> lengths;
    Long k0;
    Long m;
    Long n;
    int blocks;
};

inline constexpr int headline_k1 = 8;
inline constexpr int headline_threads = 256;

// clang-format off
inline constexpr std::array<HeadlineLine, 5> headline_lines{{
    {Driver::forward, "0 4", "0 0 0 1", "128 256 192 3 3 71 71 2 2 1 1 1 1 1 1",
     {"128, 192, 71, 71", "256, 192, 3, 3", "128, 256, 36, 36"}, 216, 256, 165888, 1296},
    {Driver::forward, "0 4", "0 0 0 1", "256 1024 256 3 3 14 14 1 1 1 1 1 1 1 1",
     {"256, 256, 14, 14", "1024, 256, 3, 3", "256, 1024, 14, 14"}, 288, 1024, 50176, 1568},
    {Driver::forward, "1 5", "0 0 0 1", "128 256 192 3 3 71 71 2 2 1 1 1 1 1 1",
     {"128, 71, 71, 192", "256, 3, 3, 192", "128, 36, 36, 256"}, 216, 165888, 256, 1296},
    {Driver::forward, "1 5", "0 0 0 1", "256 1024 256 3 3 14 14 1 1 1 1 1 1 1 1",
     {"256, 14, 14, 256", "1024, 3, 3, 256", "256, 14, 14, 1024"}, 288, 50176, 1024, 1568},
    {Driver::backward_data, "1 1", "0 3 0 1", "256 256 1024 3 3 14 14 1 1 1 1 1 1 1 1",
     {"256, 14, 14, 1024", "256, 3, 3, 1024", "256, 14, 14, 256"}, 288, 50176, 1024, 1568},
}};
// clang-format on

}  // namespace wavetile::test
