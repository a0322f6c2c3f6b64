// How a `Tiling` is completed, and which rule a bad one is told of.
#include <gtest/gtest.h>

#include "wavetile/op/instance/default_tilings.hpp"

namespace wavetile::test {
namespace {

using detail::TilingRule;

constexpr auto f16_on_gfx90a = detail::arithmetic_of<f16>(Target::gfx90a, Multiply::matrix_core);
constexpr auto f16_on_hopper = detail::arithmetic_of<f16>(Target::sm_90a, Multiply::matrix_core);

TEST(Tiling, WhatIsNotNamedIsDerived) {
    const auto staged = detail::resolve({.m = 256, .n = 128}, {}, f16_on_gfx90a).instance;
    EXPECT_EQ(staged.main_loop, MainLoop::staged);
    EXPECT_EQ(staged.k, 32);
    EXPECT_EQ(staged.waves_m * staged.waves_n, 4);
    EXPECT_EQ(staged.a.vector, 8);

    const auto asynchronous = detail::resolve({.m = 128, .n = 256}, {}, f16_on_hopper).instance;
    EXPECT_EQ(asynchronous.main_loop, MainLoop::tma);
    EXPECT_EQ(asynchronous.k, 64);
    EXPECT_EQ(asynchronous.stages, 4);
    EXPECT_EQ(detail::resolve({.m = 128, .n = 256, .k = 32}, {}, f16_on_hopper).instance.main_loop,
              MainLoop::staged);
}

TEST(Tiling, EachTargetsLargestDefaultSuitsItsRegistersAndLds) {
    const auto largest = [](Target target) {
        const auto arithmetic = detail::arithmetic_of<f16>(target, Multiply::matrix_core);
        const auto instance = detail::instances_for({}, {}, arithmetic).instances[0];
        EXPECT_TRUE(instance.reads_ahead) << facts_of(target).name;
        return std::vector{instance.m, instance.n, instance.k, instance.stages,
                           instance.blocks_per_unit};
    };
    EXPECT_EQ(largest(Target::gfx942), (std::vector{128, 256, 32, 1, 2}));
    EXPECT_EQ(largest(Target::gfx950), (std::vector{256, 256, 64, 2, 1}));
    EXPECT_EQ(largest(Target::gfx1100), (std::vector{128, 128, 32, 1, 1}));
}

TEST(Tiling, ABrokenRuleIsNamed) {
    const auto on_amd = [](const Tiling& tiling) {
        return detail::resolve(tiling, {}, f16_on_gfx90a).broken_rule;
    };
    EXPECT_EQ(on_amd({.m = -64}), TilingRule::sizes_are_not_negative);
    EXPECT_EQ(on_amd({.stride = -1}), TilingRule::sizes_are_not_negative);
    EXPECT_EQ(on_amd({.m = 64, .k = 24}), TilingRule::depth_fits_lds_rows);
    EXPECT_EQ(on_amd({.m = 100}), TilingRule::waves_divide_tile);
    EXPECT_EQ(on_amd({.m = 512, .n = 512}), TilingRule::sums_fit_registers);
    EXPECT_EQ(on_amd({.m = 256, .k = 128}), TilingRule::tiles_fit_lds);
    // Its operands fit, but not what its 16 waves store through.
    const auto f16_on_rdna = detail::arithmetic_of<f16>(Target::gfx1100, Multiply::matrix_core);
    EXPECT_EQ(detail::resolve({.m = 256, .n = 256}, {}, f16_on_rdna).broken_rule,
              TilingRule::tiles_fit_lds);
    EXPECT_EQ(on_amd({.m = 128, .main_loop = MainLoop::tma}), TilingRule::target_has_wgmma);
    EXPECT_EQ(on_amd({.m = 256, .k = 64, .stages = 2}), TilingRule::tiles_fit_lds);
    EXPECT_EQ(on_amd({.m = 64, .stages = 3}), TilingRule::stages_fit_loop);
    EXPECT_EQ(on_amd({.m = 128, .cluster = 2}), TilingRule::cluster_fits);

    const auto with_tma = [](Tiling tiling) {
        tiling.main_loop = MainLoop::tma;
        return detail::resolve(tiling, {}, f16_on_hopper).broken_rule;
    };
    EXPECT_EQ(with_tma({.m = 96}), TilingRule::tile_fits_wgmma);
    EXPECT_EQ(with_tma({.m = 256, .n = 256}), TilingRule::sums_fit_registers);
    EXPECT_EQ(with_tma({.m = 128, .n = 256, .stages = 5}), TilingRule::tiles_fit_lds);
    EXPECT_EQ(with_tma({.m = 128, .cluster = 4}), TilingRule::cluster_fits);
    EXPECT_EQ(with_tma({.m = 128, .n = 256, .cluster = 2, .depth_parts = 4}), TilingRule::holds);
    EXPECT_EQ(with_tma({.m = 128, .depth_parts = 3}), TilingRule::depth_parts_fit);
    EXPECT_EQ(with_tma({.m = 128, .depth_parts = 8}), TilingRule::depth_parts_fit);
    EXPECT_EQ(with_tma({.m = 192, .n = 192, .stages = 2, .depth_parts = 4}),
              TilingRule::depth_parts_fit);
    EXPECT_EQ(on_amd({.m = 128, .depth_parts = 2}), TilingRule::depth_parts_fit);
}

}  // namespace
}  // namespace wavetile::test
