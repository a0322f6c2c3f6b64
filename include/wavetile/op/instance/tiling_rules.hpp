// The rules that a `Tiling` must keep.
#pragma once

/// One sentence for each rule, for the compiler's error and for the status alike.
// clang-format off
#define WAVETILE_FOR_EACH_TILING_RULE(each)                                                             \
    each(sizes_are_not_negative, "a Tiling's sizes and counts must not be negative")                    \
    each(depth_fits_lds_rows,                                                                           \
         "a Tiling's k must be a power of two, at least 16 bytes, and a multiple of the matrix "       \
         "instruction's depth")                                                                         \
    each(waves_divide_tile,                                                                             \
         "a Tiling's m and n must split among at most 1024 threads' waves into whole matrix "          \
         "instructions, 32 columns at a time")                                                          \
    each(sums_fit_registers, "a Tiling's m times n sums must fit in half of the block's registers")     \
    each(lanes_share_loads, "a Tiling's tiles must split evenly among the lanes that load them")        \
    each(tiles_fit_lds, "a Tiling's tiles must fit in the target's LDS")                                \
    each(stages_fit_loop, "MainLoop::staged has 1 or 2 stages")                                         \
    each(target_has_wgmma,                                                                              \
         "MainLoop::tma and MainLoop::gather need sm_90a, wide loads, and a type that wgmma multiplies") \
    each(tile_fits_wgmma,                                                                               \
         "for wgmma a Tiling's m must be 64, 128, 192 (with TMA) or 256, its n a multiple of 32 up "   \
         "to 256 (of 64 if B is transposed), and its k 128 bytes")                                      \
    each(tma_reads_operands,                                                                            \
         "MainLoop::tma needs operands that are contiguous along k, unless they have 16 bits")          \
    each(cluster_fits, "a Tiling's cluster must be 1, or 2 with MainLoop::tma and a B that splits in two") \
    each(depth_parts_fit,                                                                               \
         "a Tiling's depth_parts must be 1, or 2 or 4 with MainLoop::tma and stages that hold the "     \
         "other parts' sums")                                                                           \
    each(repacks_for_tma, "only MainLoop::tma repacks its output")                                      \
    each(has_stencil, "MainLoop::halo and MainLoop::depthwise need a channels-last convolution")       \
    each(halo_fits,                                                                                     \
         "MainLoop::halo needs an NVIDIA target, a 16-bit type, an n of 8 to 64 that k divides, 16 to " \
         "64 of m for each wave, and sums that fit the registers")                                      \
    each(depthwise_fits,                                                                                \
         "MainLoop::depthwise needs taps, a stride of at most 4, a k that is a power of two, and a "    \
         "tile and a filter that fit the registers")
// clang-format on

namespace wavetile::detail {

#define WAVETILE_NAME_RULE(rule, sentence) rule,
enum class TilingRule { holds, WAVETILE_FOR_EACH_TILING_RULE(WAVETILE_NAME_RULE) };
#undef WAVETILE_NAME_RULE

constexpr const char* sentence_of(TilingRule broken) {
#define WAVETILE_RETURN_SENTENCE(rule, sentence) \
    if (broken == TilingRule::rule) return sentence;
    WAVETILE_FOR_EACH_TILING_RULE(WAVETILE_RETURN_SENTENCE)
#undef WAVETILE_RETURN_SENTENCE
    return "";
}

/// Stops compilation with the rule's sentence, unless it is `holds`.
template <TilingRule broken>
constexpr bool stop_if_broken() {
#define WAVETILE_ASSERT_RULE(rule, sentence) static_assert(broken != TilingRule::rule, sentence);
    WAVETILE_FOR_EACH_TILING_RULE(WAVETILE_ASSERT_RULE)
#undef WAVETILE_ASSERT_RULE
    return true;
}

}  // namespace wavetile::detail
